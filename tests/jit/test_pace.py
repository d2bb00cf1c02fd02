import pytest

from diav.jit import pace


@pytest.mark.parametrize("moment", [0, 1e9])
@pytest.mark.parametrize("count", [0, 1, 100])
def test_pieces_hold_every_item_once_at_any_speed(moment, count, monkeypatch):
    monkeypatch.setattr(pace, "MOMENT", moment)
    items = range(count)
    assert [item for piece in pace.paced(count, "", 4) for item in items[piece]] == list(items)
