from threading import Event

from olaf_core.stopping import stop_handler


def test_a_signal_within_the_handler_does_not_enter_the_event_again():
    calls = []

    class Interrupted(Event):
        def set(self):
            calls.append("set")
            handle()
            super().set()

    stop = Interrupted()
    handle = stop_handler(stop)
    handle()
    assert stop.is_set() and calls == ["set"]
    stop.clear()
    handle()
    assert stop.is_set()
