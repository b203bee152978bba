from handiwork.domain.datasets import DatasetOutline, still_relevant


def relevant(*datasets):
    """Each dataset is its title, its number of rows, and the ids that its query read."""
    empty = {"columns": [], "sample": [], "unverified": 0, "notes": [], "complete": True}
    outlines = [
        DatasetOutline(id=f"d{n}", title=title, row_count=rows, inputs=inputs, **empty)
        for n, (title, rows, *inputs) in enumerate(datasets, 1)
    ]
    return " ".join(outline.id for outline in still_relevant(outlines))


def test_repeats_steps_on_the_way_and_empty_results_no_longer_matter():
    assert relevant(("page", 9), ("page", 9), ("step", 4, "d2"), ("end", 1, "d3")) == "d2 d4"
    assert relevant(("page", 0), ("miss", 0, "d1"), ("again", 0, "d1")) == "d1 d3"


def test_what_was_read_stays_however_many_queries_follow():
    queries = [(f"q{n}", 1, "d1") for n in range(8)]
    assert relevant(("file", 9), *queries) == "d1 d5 d6 d7 d8 d9"
