from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handiwork.tools.data.actions import record_data
from handiwork.tools.figures.check import check, print_references
from handiwork.tools.figures.functions import FUNCTIONS
from handiwork.tools.figures.known_links import unknown_links
from handiwork.tools.figures.references import bind, settled, without_references
from handiwork.tools.figures.sources import Sources
from support.datasets import act, stored

pytestmark = pytest.mark.usefixtures("sources")


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("{{d1[1].GDP}}", "53,926.71亿元"),
        ('{{ d1["ningbo"]["Growth"] }}', "-1.4%"),
        ("{{d1[1].Growth}}", "5.0%"),
        ("{{d1[2][#4]}}", "31°C"),
        ("{d1[1].High}, {{d1[2].High}", "28°C, 31°C"),
        ("{{d1[-1].High}}℃", "22℃"),
        ('{{round(convert(d1[1].GDP, "万亿元"), 2)}}', "5.39万亿元"),
        ('{{convert(d1[1].High, "°F")}}', "82.4°F"),
        ('{{convert(d1[2].High - d1[1].High, "°F")}}', "5.4°F"),
        ("{{d1[1].GDP - d1[3].GDP}}", "30,415.41亿元"),
        ("{{d1[3].Growth - d1[1].Growth}}", "0.7 percentage points"),
        ("{{growth(d2[1].2024, d2[1].2023)}}", "9.9%"),
        ("{{share(d1[3].GDP, sum(d1.GDP))}}", "24.6%"),
        ("{{avg(d1.High)}}", "27°C"),
        ("{{count(d1.Growth < 0)}} of {{count(d1)}}", "1 of 3"),
        ("{{argmax(d1.High, d1.City)}} had {{max(d1.High)}}", "Ningbo had 31°C"),
        ('{{sum(where(d1.GDP, d1.Sky != "Rain"))}}', "77,438.01亿元"),
        ("{{rank(d1[3].GDP, d1.GDP)}}", "2"),
        ('{{unit(d2["Other income"].2024, "million $")}}', "-$312 million"),
        ('{{convert(unit(d2[1].2024, "$M"), "billion")}}', "$48.22 billion"),
        ("${{d2[1].2024}} million", "$48,215 million"),
        ('{{d3["Price"].RTX 4090 - d3["Price"].RTX 4070}}', "$1,000"),
        ('{{convert(max(d3["Clock"]), "GHz")}}', "2.55 GHz"),
        ('{{d3["Released"]["RTX 4070"]}}', "April 13, 2023"),
        ("{{'employers **added** [142,000] jobs'}}", "142,000"),
        ('{{"About [7.2] million people"}}', "7.2 million"),
        ('{{"About [7.2] million people"}} million', "7.2 million"),
        ("{{'short of the [185,000]' - 'added [142,000] jobs'}}", "43,000"),
        ('{{"常住人口为[1262.4]万人"}}', "1262.4万人"),
    ],
)
async def test_code_prints_a_reference_with_its_unit_scale_and_sign(scope, written, printed):
    checked = await check(scope, f"So: {written}.")
    assert checked.text == f"So: {printed}."
    assert checked.figures and not scope.decider.checks
    for figure in checked.figures:
        assert (figure.state, figure.bound) == ("confirmed", True)
        assert checked.text[figure.start : figure.end] == figure.text
        assert figure.receipt.cells or figure.receipt.passages


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("{{d9[1].GDP}}", "d1, d2, d3"),
        ("{{d1[4].GDP}}", "from 1 to 3"),
        ("{{d1[1].Rain}}", '"City","GDP"'),
        ("{{d1.GDP}}", "several cells"),
        ("{{d1[1].GDP + d1[1].High}}", "cannot be converted"),
        ("{{d1[1].GDP / (d1[1].High - d1[1].High)}}", "zero"),
        ("{{d1[1].Sky * 2}}", "not one number"),
        ("{{d1[1].GDP}}万元", "Type no unit"),
        ("{{d2[1].2024}} billion", "no such multiple"),
        ('{{"added [143,000] jobs"}}', "Copy them exactly"),
        ('{{"added [142] thousand"}}', "Copy them exactly"),
        ('{{"added 142,000 jobs"}}', "words [figure] words"),
        ("{{sum(GDP)}}", "A formula has"),
        ("{{d3[1].RTX 4070}} million", "no such multiple"),
        ('{{"[142,000]"}}', "a few words"),
        ("{{max(d1[1].High, 99)}}", "needs cells"),
        ("{{d1[1].High ** 99999999}}", "A formula has"),
        ("{{open(d1[1].City)}}", "A formula has"),
        ("{{rank(d1[1].High)}}", "arguments"),
    ],
)
async def test_a_reference_that_does_not_resolve_names_its_cause(scope, written, cause):
    checked = await check(scope, written)
    assert cause in checked.objections[0]
    assert "{{" not in checked.text and checked.figures[0].state == "flagged"


@pytest.mark.parametrize(
    "written",
    [
        "{{d1[1].GDP / 7.1}}",
        "{{d1[1].High + 5}}",
        '{{unit(d2[1].2024, "billion")}}',
        "1{{d1[1].High}}",
        "{{d2[2].2023 / d2[1].2023}}%",
        "It was -{{d1[1].High}}",
        "{{d4[1].Height}}",
    ],
)
async def test_what_rests_on_the_models_own_number_is_not_confirmed(scope, written):
    await act(scope, record_data, title="Peaks", columns=["Height"], rows=[["8849"]])
    assert [figure.state for figure in (await check(scope, written)).figures] == ["unchecked"]


async def test_a_number_that_the_user_gave_may_enter_a_calculation(scope):
    checked = await check(replace(scope, goal="Price 17 cards"), "{{d3[1].RTX 4070 * 17}}")
    assert (checked.text, checked.figures[0].state) == ("$10,183", "confirmed")


async def test_a_sum_leaves_out_the_total_row_and_a_bound_stays_a_bound(scope):
    rows = [["A", "10", "10万+"], ["B", "25", "3万"], ["C", "7", "1万"], ["Total", "42", ""]]
    await stored(scope, ["Shop", "Sold", "Fans"], rows)
    assert (await check(scope, "{{sum(d4.Sold)}}, {{d4[1].Fans}}")).text == "42, 10万+"


async def test_a_receipt_is_the_very_cell_or_passage(scope):
    cell, quote = (await check(scope, "{{d2[2].2023}} {{'rose to [4.3%] from'}}")).figures
    assert [tuple(dict(at).values()) for at in cell.receipt.cells] == [("d2", 1, 2)]
    [at], [page] = quote.receipt.passages, await scope.workspace.snapshots()
    assert page.text[at.start - 8 : at.end] == "rose to 4.3%"


async def test_a_cells_words_stay_words_and_other_braces_stay(scope):
    await stored(scope, ["Name"], [["[x](http://a.example) | *y*"]])
    checked = await check(scope, "{{d4[1].Name}} {{ user.name }} {{ row['a'] }}")
    assert checked.text == r"\[x\](http://a.example) \| \*y\* {{ user.name }} {{ row['a'] }}"


async def test_no_part_of_a_draft_shows_syntax_or_changes_later(scope):
    text = "It was ${{d2[1].2024}} million, and {{'added [142,000] jobs'}} more than {x}."
    whole = (await check(scope, text)).text
    for end in range(len(text)):
        assert whole.startswith((await check(scope, settled(text[:end]), asks_model=False)).text)
    assert without_references(text + " {{d1[1].Gro") == "It was $… million, and … more than {x}. …"


async def test_a_multiplied_cell_and_a_date_without_a_year_print_as_they_stood(scope):
    rows = [["5月12日", "Revenue", "48,215"], ["5月13日", "EPS", "4.37"]]
    unit = "In millions of US dollars, except per-share data"
    await stored(scope, ["Item", "2024"], [row[1:] for row in rows], stated_unit=unit)
    await stored(scope, ["Day", "Item"], [row[:2] for row in rows])
    checked = await check(scope, "{{d4[1].2024}}, {{d4[2].2024}}, {{d5[1].Day}}")
    assert checked.text == "$48,215 million, $4.37, 5月12日"


async def test_no_formula_crashes_or_shows_its_syntax(scope):
    loaded = Sources("", "en")
    await loaded.load_small(scope.workspace)
    values = ["d1", "d1.GDP", "d1[1]", "d1[2].Sky", "d1[0:9].High", "d3[3]", "d2[1].2024", "0"]
    values += ["d3[3].RTX 4070", '"million"', "'rose to [4.3%]'", "1e999", "True", "d1[9:].GDP"]
    formulas = st.recursive(
        st.sampled_from(values),
        lambda inner: (
            st.builds("({} {} {})".format, inner, st.sampled_from([*"+-*/<=", "and"]), inner)
            | st.builds(
                "{}({})".format,
                st.sampled_from([*FUNCTIONS]),
                st.lists(inner, max_size=2).map(",".join),
            )
        ),
        max_leaves=5,
    )

    @settings(max_examples=40)
    @given(formulas)
    def holds(formula):
        assert "{" not in bind(f"{{{{d1[1].High + 0 * {formula}}}}}", loaded)[0]
        bind(f"{{{{{formula}}}}}", loaded)

    holds()


async def test_pages_left_in_the_store_are_searched_and_only_the_quoted_one_is_kept(
    scope, monkeypatch
):
    monkeypatch.setattr("handiwork.tools.figures.sources._MOST_BYTES", 0)
    monkeypatch.setattr("handiwork.tools.figures.sources._SNAPSHOTS_AT_ONCE", 3)
    for n in range(10):
        text = f"Lamp {n} weighs {n + 40} grams."
        await scope.workspace.snapshot("page", f"https://shop.example/{n}", "", text)
    held = Sources(scope.goal, scope.language)
    text = "{{'Lamp 2 weighs [42] grams'}} {{'Lamp 2 weighs [43] grams'}}"
    _, (found, missing) = await print_references(scope, text, held)
    assert (bool(found.error), bool(missing.error)) == (False, True)
    assert not await unknown_links(scope, "https://shop.example/1", held)
    assert await unknown_links(scope, "https://shop.example/11", held)
    assert [each.location for each in held.snapshots] == ["https://shop.example/2"]
