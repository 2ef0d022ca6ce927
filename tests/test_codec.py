import json
from collections import Counter, defaultdict, deque
from random import Random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from qlab.running.codec import decode, encode

KEYS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3).map(tuple),
    max_leaves=4,
)
VALUES = st.recursive(
    KEYS
    | st.lists(st.tuples(st.integers(), st.floats(allow_nan=False), st.booleans()), min_size=9),
    lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner) | st.lists(inner).map(deque),
    max_leaves=10,
)


def through_json(fresh=None, **attributes):
    held, left_out = encode(attributes)
    assert left_out == []
    return decode(json.loads(json.dumps(held, allow_nan=False)), fresh or {})


@given(VALUES)
def test_values_come_back_with_their_types(value):
    assert repr(through_json(x=value)["x"]) == repr(value)


def test_sets_counters_and_bounded_deques():
    attributes = {"a": {1, (2, 3)}, "b": Counter("aab"), "c": deque([1], maxlen=3)}
    back = through_json(**attributes)
    assert back == attributes
    assert (back["c"].maxlen, type(back["b"])) == (3, Counter)


def test_generators_go_on_where_they_were():
    own, numpys = Random(4), np.random.default_rng(4)
    own.random(), numpys.random()
    back = through_json(own=own, numpys=numpys)
    assert (back["own"].random(), back["numpys"].random()) == (own.random(), numpys.random())


def test_arrays_keep_shape_and_type_and_stay_writable():
    back = through_json(a=np.arange(6, dtype=np.float32).reshape(2, 3).T, n=np.int64(3))
    back["a"][0, 0] = 9
    assert back["a"].tolist() == [[9, 3], [1, 4], [2, 5]]
    assert (back["a"].dtype, type(back["n"])) == (np.float32, np.int64)


def test_two_names_for_one_list_stay_one_list():
    table = [[0.0] * 4 for _ in range(3)]
    back = through_json(Q=table, alias=table, row=table[1], shared=[[0.0] * 4] * 2)
    assert back["alias"] is back["Q"]
    assert back["row"] is back["Q"][1]
    assert back["shared"][0] is back["shared"][1]


def test_a_defaultdict_takes_its_function_from_a_fresh_agent():
    fresh = {"Q": defaultdict(lambda: [0.0] * 4)}
    back = through_json(fresh, Q=defaultdict(lambda: 1 / 0, {3: [1.0, 2.0, 3.0, 4.0]}))
    assert (back["Q"][3][3], back["Q"][7]) == (4.0, [0.0] * 4)


def test_what_cannot_be_held_is_named_and_the_rest_is_kept():
    row = [1, 2]
    held, left_out = encode({"bad": [row, object()], "row": row, "again": row})
    assert left_out == ["bad"]
    assert decode(held, {}) == {"row": [1, 2], "again": [1, 2]}
