import json

from hypothesis import example, given, settings
from hypothesis import strategies as st

from handiwork.domain.large_json import large_json

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@settings(max_examples=40)
@given(VALUES)
@example({"grids": [{"rows": [(n, "茶") for n in range(4001)]}], "part": '"茶\\' * 200_000})
def test_the_pieces_add_up_to_the_same_json(value):
    assert large_json(value) == json.dumps(value, ensure_ascii=False, separators=(",", ":"))
