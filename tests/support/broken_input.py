"""Strategies that damage a good document, as bytes or as values."""

import copy

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

seeded = settings(derandomize=True, deadline=None, max_examples=120, suppress_health_check=list(HealthCheck))

_SPLINTERS = [b"", b"\0", b"\xff", b'"', b"{", b"]", b",", b":", b"\n", b" ", b"null", b"-1e999", b"*a", b"#"]
odd_values = st.sampled_from(
    [
        None,
        True,
        0,
        -1.5,
        "",
        " ",
        "x y",
        "[",
        '["a", 1',
        "#/",
        [],
        {},
        [None],
        [[]],
        [{}],
        {"": None},
        {"$ref": "#"},
    ]
)


@st.composite
def damaged_bytes(draw, good):
    data = good
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        end = start + draw(st.sampled_from([0, 1, 5, 40, len(data)]))
        data = data[:start] + draw(st.sampled_from(_SPLINTERS)) + data[end:]
    return data


@st.composite
def damaged_values(draw, good):
    """The document with one or two of its values, at any depth, replaced by ones of another kind."""
    holder = [copy.deepcopy(good)]
    for _ in range(draw(st.integers(1, 2))):
        parent, key = draw(st.sampled_from(list(_slots(holder))))
        parent[key] = copy.deepcopy(draw(odd_values))
    return holder[0]


def _slots(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from _slots(value[key])
