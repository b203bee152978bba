from dataclasses import replace

import pytest

from handiwork.domain.errors import UnusableReply
from handiwork.domain.runs import RunRequest
from handiwork.store.workspace import Workspace
from handiwork.tools.data.actions import record_data
from handiwork.tools.figures.check import check
from handiwork.tools.figures.marks import marked
from support.datasets import act, stored

pytestmark = pytest.mark.usefixtures("sources")


async def states(scope, text):
    checked = await check(scope, text)
    assert all(text[f.start : f.end] == f.text for f in checked.figures)
    return " ".join(figure.state for figure in checked.figures)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("上海的GDP为5.39万亿元。", "confirmed"),
        ("Ningbo's growth was -1.4%, and the high was 31°C.", "confirmed confirmed"),
        ("Revenue in 2023 was 43,870.", "confirmed"),
        ("| City | GDP（万亿元） |\n|---|---|\n| **上海** | 5.39 |", "confirmed"),
        ("| # | City | High |\n|---|---|---|\n| 1 | Ningbo | 28℃ |", "flagged"),
        ("The RTX 4090's clock is 2.52 GHz.", "confirmed"),
        ("Manufacturing lost 12,000 jobs.", "confirmed"),
        ("Revenue was 43,870 in 2024.", "flagged"),
        ("Revenue was $48.2 million in 2024.", "flagged"),
        ("上海的GDP为53926.71万元。", "flagged"),
        ("Ningbo's growth was 1.4%.", "flagged"),
        ("The RTX 4090's clock is 2,520 GHz.", "flagged"),
        ("Shops took 63% of it and have 4321 fans.", "flagged flagged"),
        ("上海 had the top high, 28℃.", "unchecked"),
        ("上海多云，high 28℃。", "unchecked"),
        ("Manufacturing added 12,000 jobs.", "unchecked"),
        ("Employers added 142,000 jobs.", "unchecked"),
        ("Revenue was $48.2 billion in 2024.", "unchecked"),
        ("In 2019, Ningbo's high was 31°C.", "unchecked"),
        ("## 2019\nNingbo's high was 31°C.", "unchecked"),
        ("Revenue grew 9.9%, by 4,345.", "unchecked unchecked"),
        ("上海比成都多30415.41亿元。", "unchecked"),
        ("11. First\n### 13.2 Third [14] `LIMIT 77` d12 A4 1440p v2.1 report-2031.xlsx", ""),
    ],
)
async def test_alone_code_settles_only_a_whole_fact(scope, text, expected):
    assert await states(scope, text) == expected


DATED = 'has(d3[3].RTX 4070, "4月13日")'
HOTTEST = "d1[1].High == max(d1.High)"


@pytest.mark.parametrize(
    ("text", "address", "expected"),
    [
        ("Sales hit $48.2B.", {"source": 'unit(d2[1]["2024"], "million USD")'}, "confirmed"),
        ("Sales hit $48.2M.", {"source": 'unit(d2[1]["2024"], "million USD")'}, "flagged"),
        ("Sales hit $48.2B.", {"source": 'd2[1]["2024"]'}, "unchecked"),
        ("Sales hit 48,215.", {"source": 'unit(d2[1].2024, "$M")', "unit": "$bn"}, "flagged"),
        ("Sales grew 9.9%.", {"source": "growth(d2[1].2024, d2[1].2023)"}, "confirmed"),
        ("Sales grew 12%.", {"source": "growth(d2[1].2024, d2[1].2023)"}, "flagged"),
        ("Ningbo shrank 1.4%.", {"source": "-d1[2].Growth"}, "confirmed"),
        ("Ningbo grew 1.4%.", {"source": "d1[2].Growth"}, "flagged"),
        ("It costs about $600.", {"source": "d3[1].RTX 4070", "relation": "about"}, "confirmed"),
        ("It costs about €600.", {"source": "d3[1].RTX 4070", "relation": "about"}, "flagged"),
        ("All top 20℃.", {"source": "min(d1.High)", "relation": "over"}, "confirmed"),
        ("All top 25℃.", {"source": "min(d1.High)", "relation": "over"}, "flagged"),
        ("Shanghai is hottest, at 28℃.", {"source": "d1[1].High", "claims": [HOTTEST]}, "flagged"),
        ("Shanghai is at 28℃.", {"source": "d1[1].High", "claims": ["d1[9].X > 1"]}, "unchecked"),
        ("It came in October 2022.", {"source": "d3[3].RTX 4090"}, "confirmed"),
        ("It came in October 2021.", {"source": "d3[3].RTX 4090"}, "flagged"),
        ("In April: $599.", {"source": "d3[1].RTX 4070", "claims": [DATED]}, "confirmed"),
        ("Payrolls rose 142K.", {"source": "p2"}, "confirmed"),
        ("Payrolls rose 185K.", {"source": "p2"}, "flagged"),
        ("The rate rose 0.2 percentage points.", {"source": "p5 - p6"}, "confirmed"),
        ("The yield fell 9%.", {"source": "p7"}, "flagged"),
        ("Farms added 142,000.", {"source": "none"}, "flagged"),
        ("Sales hit 48,215.", {"source": "48215"}, "unchecked"),
        ("Set aside $250.", {"source": "own"}, "unchecked"),
        ("Get the 4070.", {"source": "name"}, ""),
        ("It costs $250.", {"source": "name"}, "flagged"),
    ],
)
async def test_a_typed_figure_is_compared_with_its_address(scope, text, address, expected):
    scope.decider.addresses = [{"n": 1, **address}]
    assert await states(scope, text) == expected


async def test_one_call_shows_the_addresses_and_none_of_the_values(scope):
    await check(scope, "Ningbo's high was 31°C.")
    assert not scope.decider.checks
    await check(scope, "Sales were 500, up 7%.")
    [question] = scope.decider.checks
    shown = question.messages[-1].text
    assert all(name in shown for name in ("Ningbo", "RTX 4090", "added ⟨p2⟩ jobs", "⟦2: 7%⟧"))
    assert not [v for v in ("48", "142", "53926", "599", "2,520", "4.3", "1262") if v in shown]


async def test_a_contradiction_tells_its_writer_what_the_sources_give(scope):
    checked = await check(scope, "Ningbo's high was 28°C.")
    assert "31°C for Ningbo · High" in checked.objections[0]
    assert marked(checked)[0] == "Ningbo's high was 28°C (⚠ the sources give 31°C)."


async def test_a_model_that_fails_leaves_the_check_to_code(scope, monkeypatch):
    async def fail(question):
        raise UnusableReply("nonsense")

    monkeypatch.setattr(scope.decider, "decide", fail)
    assert await states(scope, "Ningbo's high was 31°C. Sales hit 48,215.") == "confirmed unchecked"


async def test_a_replay_is_checked_without_the_model(scope):
    store, session = scope.workspace.store, scope.workspace.session_id
    run = await store.runs.create(RunRequest(message="Again", recipe="r", session_id=session))
    replay = replace(scope, workspace=Workspace(store, session, run.id, scope.secrets.mask))
    assert await states(replay, "Sales hit 48,215.") == "unchecked"
    assert not scope.decider.checks


async def test_marks_follow_whole_figures_and_links_and_offsets_follow_the_marks(scope):
    text = "Up 0.77 percentage points, [see](https://no.example/a), to {{d1[1].High}}."
    checked = await check(scope, text)
    answer, figures = marked(checked)
    assert answer == (
        "Up 0.77 percentage points (⚠ not found in the sources), "
        "[see](https://no.example/a) (⚠ link not found in the sources), to 28°C."
    )
    assert [answer[f.start : f.end] for f in figures] == ["0.77 percentage points", "28°C"]
    assert checked.count().startswith("Figures: 1 confirmed, 1 flagged (0.77 percentage points).")
    chinese = await check(replace(scope, language="zh"), "售价999元。")
    assert marked(chinese)[0] == "售价999元（⚠ 来源中未找到）。"


async def test_links_that_were_read_and_handiworks_own_words_are_not_flagged(scope):
    file = await scope.workspace.save_file("a.html", b"x", "artifact")
    text = (
        "[Rain](https://example.com/wiki/Rain_(63)), <https://www.example.com/>. "
        f"来源：https://example.com/雨?y=1的说明。"
        f" {scope.settings.link_base}/content/open/{file.id} "
        "The limit of 57 steps was reached."
    )
    checked = await check(scope, text, own_words=["The limit of 57 steps was reached."])
    assert checked.flagged == checked.figures == []


async def test_the_models_own_knowledge_confirms_nothing(scope):
    await act(scope, record_data, title="P", columns=["Peak", "Height"], rows=[["K2", "8611"]])
    assert await states(scope, "The height of K2 is 8611.") == "flagged"


async def test_a_large_dataset_is_read_only_when_a_figure_points_at_it(scope, monkeypatch):
    await stored(scope, ["Name", "Sold"], [[f"Shop{n}", str(n * 7)] for n in range(10_001)])
    loaded, load = [], scope.workspace.dataset
    monkeypatch.setattr(scope.workspace, "dataset", lambda d: loaded.append(d) or load(d))
    assert await states(scope, "The last shop sold 69,993.") == "unchecked"
    assert "d4" not in loaded
    scope.decider.addresses = [{"n": 1, "source": 'd4["Shop9999"].Sold'}]
    assert await states(scope, "Shop9999 sold 69,993.") == "confirmed"


async def test_of_a_long_page_the_lines_that_matter_are_shown(scope):
    filler = "\n".join(f"Depot {n}a stored {n} crates of fruit." for n in range(3000))
    text = f"{filler}\n# Swift\nVolume\nIt handled 1,340 parcels.\n{filler}"
    await scope.workspace.snapshot("page", "https://example.com/long", "Carriers", text)
    scope.decider.addresses = [{"n": 1, "source": "none"}]
    assert await states(scope, "Swift handled 1,340 parcels.") == "unchecked"
    assert "# Swift\nVolume\nIt handled ⟨p" in scope.decider.checks[0].messages[-1].text
    assert await states(scope, "Swift lost 13%.") == "flagged"
