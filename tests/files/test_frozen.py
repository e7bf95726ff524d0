import pickle
from dataclasses import FrozenInstanceError

import pytest

from sotu_tui.discovery.tool import Tool
from sotu_tui.files.frozen import quick_constructor
from sotu_tui.memory.items import MemoryItem


@pytest.mark.parametrize(
    ("kind", "values", "mapping"),
    [(Tool, ["feed_cat"], "extra"), (MemoryItem, ["m1", "note", "Bees", "Keeps bees", "chat"], "metadata")],
)
def test_a_quickly_made_record_is_like_any_other(kind, values, mapping):
    make = quick_constructor(kind)
    quick, usual = make(*values), kind(*values)

    assert type(quick) is kind and quick == usual and hash(quick) == hash(usual)
    assert pickle.loads(pickle.dumps(quick)) == usual
    assert getattr(quick, mapping) is not getattr(make(*values), mapping)
    with pytest.raises(FrozenInstanceError):
        quick.title = "Another"
