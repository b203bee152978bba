"""The docs' examples run, and what they name exists."""

import asyncio
import json
import re
import tomllib

import pytest
import typer
from typer.testing import CliRunner

from handiwork.cli.main import app as command_line
from handiwork.domain.settings import Settings
from handiwork.graph.main import build_graph
from handiwork.nodes.agents import REACT_AGENTS, RENDERERS
from support.cast import Cast, done
from support.manual import ROOT, blocks, commands
from support.product import START, environment

NOTES = [
    note
    for folder in ("api", "domain", "nodes", "runs", "tools")
    for note in (ROOT / folder).rglob("*.md")
]
PAGES = {
    page: page.read_text(encoding="utf-8")
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *NOTES]
}
TEXT = "\n".join(PAGES.values())


@pytest.mark.parametrize(
    "code",
    blocks(PAGES[ROOT / "docs/python.md"], "python"),
    ids=lambda code: f"{len(code)} characters",
)
async def test_a_python_example_runs(code, model, monkeypatch, capsys):
    look_up = [{"look_up_price": {"item": "green tea"}}] * ("look_up_price" in code)
    model.script = Cast(worker=[*look_up, done("It is 38 yuan.")])
    for name, value in environment(model).items():
        monkeypatch.setenv(name, value)
    await asyncio.to_thread(exec, code, {"__name__": "__main__"})
    assert "It is 38 yuan." in capsys.readouterr().out


async def test_the_request_example_runs(app, model):
    model.script = Cast()
    (body,) = re.findall(r"auto_agent \\\n.*\n +-d '(.*)'", PAGES[ROOT / "docs/api.md"])
    assert (await app.events(START, json.loads(body)))[-1]["type"] == "complete"


def test_every_toml_example_loads(tmp_path):
    assert blocks(TEXT, "toml")
    for text in blocks(TEXT, "toml"):
        if "agents" in (values := tomllib.loads(text)):
            (tmp_path / "agents.toml").write_text(text, encoding="utf-8")
            assert (
                CliRunner().invoke(command_line, ["agents", "import", "agents.toml"]).exit_code == 0
            )
        else:
            assert values.keys() <= Settings(**values).model_fields_set


def test_every_command_and_option_in_an_example_exists():
    inline = [line.split() for line in re.findall(r"`(handiwork [a-z][^`]*)`", TEXT)]
    typed = [words for words in commands(TEXT) if words[0] in ("handiwork", "scripts/start")]
    assert inline and typed
    for example in (*inline, *typed):
        command, words = typer.main.get_command(command_line), example[1:]
        if example[0] == "scripts/start":  # This flag is the script's own.
            words = [word for word in words if word != "--local"]
        while hasattr(command, "commands") and words and words[0][0].isalpha():
            command = command.commands[words.pop(0)]
        options = {name for p in command.params for name in (*p.opts, *p.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= options, example


def test_the_settings_in_the_docs_are_those_of_the_code():
    named = {name.lower().split("__")[0] for name in re.findall(r"HANDIWORK_(\w+)", TEXT)}
    fields = {name for name, field in Settings.model_fields.items() if not field.validation_alias}
    assert (fields - named, named - Settings.model_fields.keys()) == (set(), set())


def prose_of(text):
    return re.sub(r"^```.*?^```", "", text, flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(PAGES[page]), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    prose = re.sub(r"`[^`\n]*`", "", prose_of(PAGES[page]))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_somewhere():
    broken = [
        f"{page.relative_to(ROOT)} links to {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_a_readme_leads_to_every_page(readme):
    assert set(ROOT.glob("docs/**/*.md")) <= {target for target, _ in links_of(ROOT / readme)}


def nodes_named(cell):
    groups = {"an agent": REACT_AGENTS, "a renderer": RENDERERS, "END": ["__end__"]}
    return [node for name in cell.split(", ") for node in groups.get(name, [name.strip("`")])]


def test_the_architecture_has_the_edges_of_the_graph():
    main = build_graph()
    inner = dict(main.get_subgraphs())
    graphs = {
        "The main graph": main,
        "The loop": inner["browser"],
        "Every row": inner["rows"],
        "A procedure": inner["procedure"],
    }
    for heading, graph in graphs.items():
        section = PAGES[ROOT / "docs/architecture.md"].split(f"### {heading}\n")[1].split("\n#")[0]
        _, *rows = re.findall(r"^\| (.*?) \| .* \| (.*?) \|$", section, re.M)
        told = {(a, b) for row in rows for a in nodes_named(row[0]) for b in nodes_named(row[1])}
        edges = {(edge.source, edge.target) for edge in graph.get_graph().edges}
        assert told == {edge for edge in edges if edge[0] != "__start__"}, heading


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(r"`((?:\w+/)+(?:\w+\.py)?)`", PAGES[ROOT / "docs/architecture.md"])
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []
