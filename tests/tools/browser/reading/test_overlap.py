from hypothesis import given
from hypothesis import strategies as st

from handiwork.tools.browser.reading.overlap import Entry, SeenRows


def joined(*pages, link=lambda text, page: ""):
    seen_rows = SeenRows()
    for number, page in enumerate(pages):
        entries = [Entry(text, (text,), link(text, number)) for text in page]
        seen_rows.add(entries, appended=False, scrolled=False)
    kept, repeats = seen_rows.result()
    return "".join(item.entry.content for item in kept), repeats


def test_rows_repeated_at_the_seam_go():
    assert joined("abc", "bcde", "ef") == ("abcdef", 3)


def test_equal_rows_within_a_page_stay():
    assert joined("aab", "bcc") == ("aabcc", 1)


def test_an_equal_row_away_from_the_seam_stays():
    assert joined("abc", "dbe") == ("abcdbe", 0)


def test_a_run_of_equal_rows_may_cross_the_seam():
    assert joined("abb", "bcd") == ("abbbcd", 0)


def test_a_row_pinned_to_every_page_is_kept_once():
    assert joined("Xab", "Xcd", "Xe") == ("Xabcde", 2)


def test_a_row_that_heads_only_some_pages_stays():
    assert joined("Xab", "Xcd", "efg") == ("XabXcdefg", 0)


def test_a_page_that_comes_round_again_adds_nothing():
    assert joined("abc", "def", "abc") == ("abcdef", 0)


def test_a_link_names_its_row_anywhere_whatever_its_tracking():
    def link(text, page):
        return f"https://shop.example/item?id={text}&spm={page}"

    assert joined("abc", "dbe", link=link) == ("abcde", 1)


def test_equal_rows_with_different_links_stay_even_at_the_seam():
    def link(text, page):
        return f"https://shop.example/item?id={text}{page}"

    assert joined("abc", "cde", link=link) == ("abccde", 0)


@given(st.lists(st.tuples(st.integers(1, 6), st.integers(0, 6)), min_size=1, max_size=8))
def test_pages_that_overlap_by_any_amount_give_each_row_once(steps):
    rows, pages, end = [chr(0x4E00 + n) for n in range(50)], [], 0
    for new, back in steps:
        back = min(back, len(pages[-1])) if pages else 0
        pages.append(rows[end - back : end + new])
        end += new
    assert joined(*pages)[0] == "".join(rows[:end])


@given(st.text("ab", min_size=6, max_size=40), st.integers(1, 4))
def test_a_sliding_window_keeps_every_row_however_many_are_equal(rows, step):
    seen_rows = SeenRows()
    for start in range(0, len(rows), step):
        window = list(enumerate(rows))[start : start + 5]
        entries = [Entry(text, (text,), offset=30 * at) for at, text in window]
        seen_rows.add(entries, appended=False, scrolled=start > 0)
    assert "".join(item.entry.content for item in seen_rows.result()[0]) == rows


def test_work_grows_in_proportion_to_the_rows():
    class Counted(str):
        uses = 0

        def __hash__(self):
            Counted.uses += 1
            return super().__hash__()

        def __eq__(self, other):
            Counted.uses += 1
            return super().__eq__(other)

    def uses(pages):
        Counted.uses = 0
        joined(*([Counted(f"{page}/{n}") for n in range(100)] for page in range(pages)))
        return Counted.uses

    assert uses(100) < 11 * uses(10)
