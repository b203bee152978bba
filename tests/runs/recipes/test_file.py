import json
import sqlite3
from datetime import date
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handiwork.domain.errors import ActionError, InvalidInput
from handiwork.domain.procedures import Element, Expected, Step
from handiwork.domain.recipes import Recipe, Task
from handiwork.runs import demo
from handiwork.runs.recipes.file import read_recipe, write_recipe
from handiwork.runs.recipes.saving.templates import template
from handiwork.tools.procedures.blanks import escaped, fill

TODAY = date(2026, 3, 1)
FORMAT_1 = (Path(__file__).parent / "format_1.yaml").read_text(encoding="utf-8")

tricky = st.sampled_from(
    [
        "no",
        "007",
        "1e3",
        "1.5",
        "null",
        "~",
        "2026-01-01",
        "a: b",
        "<<",
        "$",
        "${",
        "'",
        "\n",
        "\x85",
        "北京",
        " ",
    ]
)
texts = st.lists(tricky | st.text(max_size=5), max_size=3).map("".join)
literal = texts.map(escaped)
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | literal,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(literal, inner, max_size=2),
    max_leaves=4,
)
steps = st.builds(
    Step,
    do=st.just("collect"),
    arguments=st.dictionaries(literal, values, max_size=2),
    find=st.dictionaries(st.just("element"), st.builds(Element, role=literal, name=literal)),
    optional=st.booleans(),
)


@given(st.lists(steps, min_size=1, max_size=2), texts, literal)
def test_a_recipe_comes_back_from_its_file_unchanged(steps, default, column):
    steps[0].makes = {"d1": Expected(columns={column: "text"})}
    tasks = [Task(agent="browser", goal="Go to ${city}.", steps=steps)]
    recipe = Recipe(
        format=1, name="天气", errand="${city}", parameters={"city": default}, tasks=tasks
    )
    assert read_recipe(write_recipe(recipe).encode()) == recipe
    assert read_recipe(json.dumps(recipe.model_dump(), indent="\t").encode()) == recipe


@settings(max_examples=200)
@given(
    st.integers(0, len(FORMAT_1)),
    st.integers(0, 12),
    tricky | st.sampled_from(["!!int x", "!!set", "&a", "*a", "[", "- ", "? "]),
)
def test_a_damaged_file_opens_or_is_refused_with_a_reason(start, length, insert):
    try:
        recipe = read_recipe((FORMAT_1[:start] + insert + FORMAT_1[start + length :]).encode())
    except InvalidInput as error:
        assert error.problem
    else:
        assert read_recipe(write_recipe(recipe).encode()) == recipe


def test_a_file_of_format_1_opens_with_every_key():
    recipe = read_recipe(FORMAT_1.encode("utf-8-sig"))
    used = {name for task in recipe.tasks for step in task.steps for name in step.model_fields_set}
    assert used == set(Step.model_fields)
    assert (recipe.parameters, recipe.stages()) == (
        {"city": "no", "zip": "00710", "count": "5"},
        [[0, 1], [2]],
    )


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("format: 1", "format: 3", "needs a newer Handiwork"),
        ("do: collect", "do: for_each", "task 1: a loop needs `format: 2`"),
        ("format: 1\n", "", "format: Field required"),
        ("optional: true", "optinal: true", "task 1, step 2, optinal: Extra inputs"),
        ("role: table, ", "", "task 1, step 3, find, element, role: Field required"),
        ("q=${city}", "q=${town}", "task 1, step 1: ${town} is no parameter"),
        ("FROM ${d1}", "FROM ${d2}", "task 2, step 1: ${d2} is no parameter"),
        ("d3:", "d1:", "task 2, step 1: the name d1 is already taken"),
        ("continues: 1", "continues: 2", "task 3: `continues` must name"),
        ("version: 3", "version: 3\nversion: 4", "line 5: each key"),
        ("version: 3", "version: &a 3\nown: *a", "aliases are not allowed"),
        ("version: 3", "own: true", "own: Extra inputs"),
        ("version: 3", "version: !!python/name:os.getcwd", "line 4"),
        ("version: 3", 'errand2: "\\ud800"', "is not text"),
        ("\nname: ", "\nname: my ", "name: use up to 64 letters"),
        (FORMAT_1, "[" * 5000, "is not YAML or JSON"),
        (FORMAT_1, "", "must be a mapping"),
    ],
    ids=lambda text: text[:20],
)
def test_an_error_names_its_place(old, new, problem):
    with pytest.raises(InvalidInput) as caught:
        read_recipe(FORMAT_1.replace(old, new).encode())
    assert problem in caught.value.problem


@given(texts, texts, texts, st.sampled_from(["", "sql", "code"]))
def test_filling_a_template_with_the_recorded_value_gives_the_recorded_text(
    before, value, after, kind
):
    text = before + value + after
    assert fill(template(text, {"v": value}, {}, kind), {"v": value}, TODAY, kind) == text


@given(texts.filter(lambda text: text.strip(".") and "\0" not in text))
def test_a_value_stays_text_in_an_address_and_in_sql(value):
    url = template(f"https://北京.example/s?q={quote('北京')}&n=1", {"v": "北京"}, {}, "url")
    parts = urlsplit(fill(url, {"v": value}, TODAY, "url"))
    assert (parts.netloc, parse_qs(parts.query)) == ("北京.example", {"q": [value], "n": ["1"]})
    sql = template("SELECT 'O''Hare' AS \"O'Hare\"", {"v": "O'Hare"}, {}, "sql")
    connection = sqlite3.connect(":memory:")
    cursor = connection.execute(fill(sql, {"v": value}, TODAY, "sql"))
    assert (cursor.fetchall(), cursor.description[0][0]) == ([(value,)], value)
    connection.close()


@pytest.mark.parametrize(("text", "kind"), [("LIMIT ${v}", "sql"), ("echo ${v}", "command")])
def test_outside_quotes_a_value_must_be_one_word(text, kind):
    assert fill(text, {"v": "10"}, TODAY, kind).endswith(" 10")
    with pytest.raises(ActionError, match="one word"):
        fill(text, {"v": "1; x"}, TODAY, kind)


def test_a_small_number_is_a_parameter_only_where_it_is_compared_or_limits():
    sql = "SELECT round(x, 2) FROM d2 WHERE y = 'd2' LIMIT 2"
    assert (
        template(sql, {"n": "2"}, {"d2": "d1"}, "sql")
        == "SELECT round(x, 2) FROM ${d1} WHERE y = 'd2' LIMIT ${n}"
    )


def test_the_example_in_the_docs_opens():
    docs = (Path(__file__).parents[3] / "docs/recipes.md").read_text(encoding="utf-8")
    example = docs.split("```yaml\n")[1].split("```")[0]
    tasks = read_recipe(example.encode()).tasks
    assert [(task.agent, bool(task.loop)) for task in tasks] == [
        ("browser", False),
        ("browser", True),
        ("chart", False),
    ]


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_a_file_opens_as_an_editor_saved_it(encoding):
    text = (Path(demo.__file__).parent / "zh.yaml").read_text(encoding="utf-8")
    assert read_recipe(text.encode(encoding)) == read_recipe(text.encode())


def test_dates_count_from_the_day_of_the_replay():
    assert fill("${today-1} ${today}", {}, TODAY) == "2026-02-28 2026-03-01"
