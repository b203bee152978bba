from hypothesis import given
from hypothesis import strategies as st

from handiwork.tools.browser.reading.grid import expand
from handiwork.tools.browser.reading.readings import GridCell, Row


def texts(*rows):
    return [[cell.text for cell in line] for line in expand(rows)]


@st.composite
def tilings(draw):
    """A grid cut into rectangles, and the rows of HTML that would draw it."""
    height, width = draw(st.integers(1, 7)), draw(st.integers(1, 7))
    grid = [[None] * width for _ in range(height)]
    rows = [[] for _ in range(height)]
    for y in range(height):
        for x in range(width):
            if grid[y][x] is not None:
                continue
            free = next((n for n in range(x, width) if grid[y][n] is not None), width) - x
            tall, wide = draw(st.integers(1, height - y)), draw(st.integers(1, free))
            for line in grid[y : y + tall]:
                line[x : x + wide] = [f"{y},{x}"] * wide
            # To the last row can also be written as 0, or as more rows than there are.
            written = draw(st.sampled_from([tall, 0, tall + 5])) if y + tall == height else tall
            rows[y].append(GridCell(f"{y},{x}", rows=written, columns=wide))
    # A last row of single cells makes every column a real one.
    floor = [GridCell(f"floor {x}") for x in range(width)]
    return [*grid, [cell.text for cell in floor]], [*map(Row, rows), Row(floor, group=1)]


@given(tilings())
def test_any_tiling_is_laid_out_as_it_was_cut(tiling):
    grid, rows = tiling
    assert texts(*rows) == grid


spans = st.tuples(st.integers(0, 5), st.integers(0, 5))


@given(st.lists(st.lists(spans, max_size=5), max_size=6))
def test_clashing_spans_lose_no_cell_and_leave_a_rectangle(shape):
    rows = [
        Row([GridCell(f"{y},{x}", rows=tall, columns=wide) for x, (tall, wide) in enumerate(line)])
        for y, line in enumerate(shape)
    ]
    grid = texts(*rows)
    assert len(grid) == len(rows)
    assert len({len(line) for line in grid}) <= 1
    for row, line in zip(rows, grid, strict=True):
        own = [cell.text for cell in row.cells]
        assert [text for text in dict.fromkeys(line) if text in own] == own


def test_a_span_ends_with_its_row_group():
    head = Row([GridCell("a", rows=3), GridCell("b")], "head", 0)
    assert texts(head, Row([GridCell("c"), GridCell("d")], group=1)) == [["a", "b"], ["c", "d"]]


def test_a_span_across_everything_adds_no_columns():
    assert texts(Row([GridCell("a"), GridCell("b")]), Row([GridCell("c", columns=999)])) == [
        ["a", "b"],
        ["c", "c"],
    ]


def test_a_short_row_leaves_a_gap_before_a_hanging_cell():
    top = Row([GridCell("a"), GridCell("b"), GridCell("c", rows=2)])
    assert texts(top, Row([GridCell("d")])) == [["a", "b", "c"], ["d", "", "c"]]
