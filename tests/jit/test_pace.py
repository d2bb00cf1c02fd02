import threading

import pytest

from diav.jit import pace
from diav.jit.kernel import clock
from diav.jit.progress import watching


@pytest.mark.parametrize("moment", [0, 1e9])
@pytest.mark.parametrize("count", [0, 1, 100])
def test_pieces_hold_every_item_once_at_any_speed(moment, count, monkeypatch):
    monkeypatch.setattr(pace, "MOMENT", moment)
    items = range(count)
    assert [item for piece in pace.paced(count, "", 4) for item in items[piece]] == list(items)


def test_work_aside_gives_its_result_or_its_error():
    assert pace.aside(lambda: 3, "") == 3
    with pytest.raises(ZeroDivisionError):
        pace.aside(lambda: 1 / 0, "")


def test_work_aside_is_left_at_a_deadline_or_a_cancellation():
    def cancel(activity, share):
        raise KeyboardInterrupt

    finish = threading.Event()
    assert pace.aside(finish.wait, "", deadline=clock()) is None
    with watching(cancel), pytest.raises(KeyboardInterrupt):
        pace.aside(finish.wait, "")
    finish.set()
