import re

import pytest

from handiwork.domain.errors import ActionError, ContentRefused, ContextOverflow, UnusableReply
from handiwork.llm.tokens import count_tokens
from handiwork.tools.data.documents import Document, open_document
from handiwork.tools.data.extract import extract
from support.datasets import pdf_of

URL = "https://example.com/a/page"
NOTHING = {"relevant": False}


def page(html):
    return Document.from_html(html, URL)


def shown(question):
    return question.messages[-1].text


def stock(count):
    rows = "".join(f"<tr><td>Item {n}<td>{n * 3}" for n in range(count))
    return page(f"<table><tr><th>Name<th>Stock{rows}</table>")


def copy_rows(question):
    rows = re.findall(r"(Item \d+)(?: \| |</td><td>)(\d+)", shown(question))
    return {"relevant": True, "columns": ["Name", "Stock"], "rows": rows}


async def rows_from(scope, document, columns, rows):
    scope.decider.script = lambda _: {"relevant": True, "columns": columns, "rows": rows}
    return await scope.workspace.dataset((await extract(scope, document, "rows")).datasets[0])


async def test_a_fact_below_thousands_of_links_is_found_and_told_briefly(scope, decider):
    links = "".join(f"<a href=/c/{n:064x}>Country {n}</a>" for n in range(3000))
    decider.tokens = 4000
    decider.script = lambda q: (
        {"relevant": True, "text": "31.7°C"} if "31.7°C" in shown(q) else {**NOTHING, "text": "No."}
    )
    result = await extract(scope, page(f"<nav>{links}</nav><p>Tomorrow: 31.7°C"), "temperature")
    assert result.text == "31.7°C"
    assert len(decider.questions) > 2
    assert all(sum(count_tokens(m.text) for m in q.messages) < 4000 for q in decider.questions)


async def test_every_row_of_a_long_table_arrives_verified(scope, decider):
    decider.tokens, decider.script = 3000, copy_rows
    await extract(scope, stock(2000), "stock")
    dataset = await scope.workspace.dataset("d1")
    assert dataset.rows == [[f"Item {n}", n * 3] for n in range(2000)]
    assert dataset.outline().unverified == 0
    assert all("| Name | Stock |" in shown(question) for question in decider.questions)


async def test_the_richest_form_that_fits_is_sent(scope, decider):
    html = "<script>secret()</script><p hidden>ghost</p>"
    html += '<p class="x"><b>Tea</b> <a href="../tea">more</a></p>' * 200
    decider.script = lambda _: NOTHING
    document = page(html)
    for form in (document.html, document.markdown, document.text):
        decider.tokens = count_tokens(form) + 1100
        await extract(scope, document, "tea")
    as_html, as_markdown, as_text = map(shown, decider.questions)
    assert '<p><b>Tea</b> <a href="https://example.com/tea">' in as_html
    assert "secret" not in as_html and "ghost" not in as_html
    assert "**Tea** [more](https://example.com/tea)" in as_markdown
    assert "Tea more\nTea more" in as_text


@pytest.mark.parametrize(
    "html",
    [
        "<p>Tea costs 38, while rice costs 7.</p>",
        "<p>We pay 38 for tea; 7 for rice.</p>",
        "<table><tr><td>Tea<td>38<tr><td>Rice<td>7</table>",
        "<p>Tea and rice cost 38 and 7, respectively.</p>",
        "<div><h3>Tea</h3><p>Fresh</p><b>38</b></div><div><h3>Rice</h3><p>Dry</p><b>7</b></div>",
    ],
)
async def test_a_value_is_verified_only_with_its_rows_label(scope, html):
    for prices, verified in ((["38", "7"], True), (["7", "38"], False), (["3", "8"], False)):
        rows = list(zip(["Tea", "Rice"], prices, strict=True))
        dataset = await rows_from(scope, page(html), ["Item", "Price"], rows)
        assert [row[1].verified for row in dataset.receipts] == [verified] * 2


STATEMENT = """<h1>Northwind</h1><p>In millions of US dollars, except per-share data.</p>
<table><caption>Income</caption><tr><th>Item<th>2024<th>2023
<tr><td>Revenue<td>48,215<td>43,870<tr><td>Other income<td>(312)<td>148</table>
<h2>Staff</h2><table><tr><th rowspan=2>Site<th colspan=2>2024<tr><th>Q1<th>Q2
<tr><td>Oslo<td>5<td>6<tr><td>Bergen<td>7<td>7</table>"""


async def copied(scope, html, **reply):
    scope.decider.script = lambda _: {"relevant": True, **reply}
    result = await extract(scope, page(html), "figures")
    return [await scope.workspace.dataset(name) for name in result.datasets]


async def test_code_copies_the_named_cells_with_their_headers_and_unit(scope):
    parts = [{"columns": ["2023", "2024"]}, {"under": "Staff", "columns": ["Q2"], "rows": ["oslo"]}]
    income, staff = await copied(scope, STATEMENT, tables=parts)
    assert [(c.name, c.unit) for c in income.columns[1:]] == [
        ("2024", "million USD"),
        ("2023", "million USD"),
    ]
    assert income.rows == [["Revenue", 48215, 43870], ["Other income", -312, 148]]
    assert [(c.name, c.unit) for c in staff.columns] == [("Site", None), ("2024 Q2", None)]
    assert staff.rows == [["Oslo", 6]] and income.outline().unverified == 0


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ({"columns": ["2022"]}, "Item . 2024 . 2023"),
        ({"rows": ["Profit"]}, "Profit"),
        ({}, "Several"),
    ],
)
async def test_an_address_that_no_table_has_goes_back_to_the_model(scope, part, cause):
    with pytest.raises(ValueError, match=cause):
        await copied(scope, STATEMENT, tables=[part])


async def test_retyped_cells_of_a_table_are_copied_from_their_address(scope):
    swapped = [["Revenue", "43,870", "48,215"]]
    dataset = await rows_from(scope, page(STATEMENT), ["Item", "2024", "2023"], swapped)
    assert dataset.rows == [["Revenue", 48215, 43870]]
    renamed = await rows_from(scope, page(STATEMENT), ["Item", "Now", "Before"], swapped)
    assert [cell.verified for cell in renamed.receipts[0]] == [True, False, False]


async def test_rows_that_share_a_label_are_told_apart(scope):
    html = (
        "<table><tr><th>城市<th>年<th>值<tr><td rowspan=2>北京<td>2023<td>-5<tr><td>2024<td>1,600"
    )
    rows = [["北京", "2023", "1600"], ["北京", "2024", 1600]]
    dataset = await rows_from(scope, page(html), ["城市", "年", "值"], rows)
    assert dataset.rows == [["北京", 2023, -5], ["北京", 2024, 1600]]


@pytest.mark.parametrize(
    "text",
    [
        "In millions\n2024 2023\nRevenue 48,215 43,870\nOther (312) 148",
        "In millions. Revenue was 48,215 in 2024, and 43,870 in 2023.",
    ],
)
@pytest.mark.parametrize("is_swapped", [False, True])
async def test_swapped_years_are_not_verified_in_plain_text(scope, text, is_swapped):
    values = ["48,215", "43,870"][:: -1 if is_swapped else 1]
    row = {"passage": "Revenue … 48,215 … 43,870", "values": ["Revenue", *values]}
    reply = {"columns": ["Item", "2024", "2023"], "rows": [row], "unit": "In millions"}
    [dataset] = await copied(scope, f"<pre>{text}</pre>", **reply)
    assert [cell.verified for cell in dataset.receipts[0][1:]] == [not is_swapped] * 2
    assert dataset.columns[1].unit == "million"


@pytest.mark.parametrize(
    ("passage", "value", "receipt"),
    [
        ("handled 1,340 parcels", "1340", ("1,340", True)),
        ("earned $2.5 million", "2.5", ("$2.5 million", True)),
        ("earned $2.5 million", "2.5 billion", ("2.5 billion", False)),
        ("handled 1,340 parcels", "340", ("340", False)),
        ("handled 880 parcels", "880", ("880", False)),
        ("", "1,340", ("1,340", False)),
    ],
)
async def test_a_quoted_value_is_located_under_its_heading(scope, passage, value, receipt):
    html = """<h2>Swift</h2><h3>Volume</h3>
    <p>It handled 1,340 parcels, lost 12 and earned $2.5 million.
    <h2>Rapid</h2><p>It handled 880 parcels."""
    rows = [{"passage": passage, "values": ["Swift", value]}, {"values": ["Rapid", None]}]
    [dataset] = await copied(scope, html, columns=["Carrier", "Figure"], rows=rows)
    assert dataset.receipts[0][1][1:] == receipt


async def test_gaps_stay_gaps_and_invented_rows_are_unverified(scope):
    html = "<p><a href=/tea>Tea</a> 38</p><p>Rice</p>"
    rows = [
        ["Tea", "38", "https://example.com/tea"],
        ["Rice", None, "https://example.com/tea"],
        ["Salt", "38", None],
    ]
    dataset = await rows_from(scope, page(html), ["Item", "Price", "Link"], rows)
    assert dataset.rows[1][1] is None
    verified = [[receipt.verified for receipt in row] for row in dataset.receipts]
    assert verified == [[True, True, True], [True, True, False], [False, False, True]]


async def test_one_things_fields_are_found_beside_their_names(scope):
    html = "<h1>Mate X</h1>" + "<p>A fine phone indeed.</p>" * 80 + "<p>Weight: 170 g<p>Depth: 8 mm"
    columns, rows = ["Model", "Weight", "Depth"], [["Mate X", "170 g", "170"]]
    dataset = await rows_from(scope, page(html), columns, rows)
    assert [receipt.verified for receipt in dataset.receipts[0]] == [True, True, False]


async def test_a_pdfs_receipts_name_the_page(scope):
    await scope.workspace.save_file("r.pdf", pdf_of("Tea 38", "", "Rice 7"), "download", origin=URL)
    document = await open_document(scope, "r.pdf")
    dataset = await rows_from(scope, document, ["Item", "Price"], [["Tea", "38"], ["Rice", "7"]])
    sources = [dataset.sources[row[1].source] for row in dataset.receipts]
    assert [source.location for source in sources] == [f"{URL}#page=1", f"{URL}#page=3"]
    assert sources[1].title == "r.pdf, page 3"
    assert "Pages 2" in dataset.notes[0]


async def test_an_invented_figure_in_text_is_marked(scope, decider):
    decider.script = lambda _: {"relevant": True, "text": "38 or 83"}
    result = await extract(scope, page("<p>Tea costs 38"), "price")
    assert result.text == "38 or 83 (⚠ not found in the sources)"


async def test_a_refused_part_is_left_out_with_a_warning(scope, decider):
    def script(question):
        if "Item 0 " in shown(question):
            raise ContentRefused("filtered")
        return copy_rows(question)

    decider.tokens, decider.script = 3000, script
    result = await extract(scope, stock(600), "stock")
    dataset = await scope.workspace.dataset("d1")
    assert "Part 1 of" in result.warnings[0] and "content filter" in result.warnings[0]
    assert dataset.rows[-1] == ["Item 599", 1797] and not dataset.complete
    assert (await extract(scope, Document.from_text("Item 0 is here", URL), "stock")).error


@pytest.mark.parametrize("error", [ContextOverflow, UnusableReply])
async def test_too_much_at_once_is_read_again_in_smaller_parts(scope, decider, error):
    def script(question):
        if len(copy_rows(question)["rows"]) > 250:
            raise error("too long")
        return copy_rows(question)

    decider.script = script
    await extract(scope, stock(300), "stock")
    assert [row[1] for row in (await scope.workspace.dataset("d1")).rows] == [*range(0, 900, 3)]


async def test_later_parts_are_held_to_the_first_parts_columns(scope, decider):
    def script(question):
        reply = copy_rows(question)
        if "Item 0 " in shown(question) or "exactly these columns" in shown(question):
            return reply
        return {**reply, "columns": ["Count", "Thing"], "rows": [r[::-1] for r in reply["rows"]]}

    decider.tokens, decider.script = 3000, script
    await extract(scope, stock(600), "stock")
    assert (await scope.workspace.dataset("d1")).rows[-1] == ["Item 599", 1797]


@pytest.mark.parametrize(
    "reply", [{"relevant": True}, {"relevant": True, "text": "ok", "columns": [], "rows": []}]
)
async def test_the_plainest_reply_is_taken(scope, decider, reply):
    decider.tokens, decider.script = 2000, lambda _: reply
    result = await extract(scope, stock(500), "stock")
    assert not result.error and not result.datasets and len(result.text) < 60


async def test_odd_pages_and_missing_files_do_not_crash(scope):
    assert page("<div>" * 3000 + "deep").text == "deep"
    with pytest.raises(ActionError, match="no text"):
        await extract(scope, page(""), "anything")
    with pytest.raises(ActionError, match="No file is named"):
        await open_document(scope, "gone.pdf")


async def test_ranks_above_labels_and_wrapped_sentences_are_verified(scope):
    text = (
        "1\nTea\n38\n2\nRice\n7\n"
        "3\nSalt, which the annual report calls the smallest of its lines, sold\n52 in all. Next"
    )
    rows = [["1", "Tea", "38"], ["2", "Rice", "7"], ["3", "Salt", "52"]]
    rows = [{"passage": " … ".join(row), "values": row} for row in rows]
    dataset = await rows_from(scope, Document.from_text(text, URL), ["#", "Item", "Sold"], rows)
    assert dataset.outline().unverified == 0


async def test_watts_beside_a_price_stay_watts_and_an_unplaced_unit_is_noted(scope):
    html = "<p>Measured in rig B.<table><tr><th>Spec<th>X"
    html += "<tr><td>Price<td>$599<tr><td>Power<td>200 W"
    [dataset] = await copied(scope, html, tables=[{}], unit="Measured in rig B")
    assert [value for value in dataset.rows[1][1:] if value] in ([200], ["200 W"])
    assert "Measured in rig B" in dataset.notes[0]
