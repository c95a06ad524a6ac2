from olaf_hardware.watchdog import Watchdog

MS = 1_000_000


def test_it_starts_expired_and_then_lasts_290_ms_from_the_stamp():
    watchdog = Watchdog()
    assert watchdog.expired(0)
    watchdog.feed(100 * MS, now=130 * MS)
    assert not watchdog.expired(390 * MS - 1)
    assert watchdog.expired(390 * MS)


def test_a_stamp_in_the_future_buys_no_time_and_an_old_one_takes_none():
    watchdog = Watchdog()
    watchdog.feed(900 * MS, now=100 * MS)
    watchdog.feed(50 * MS, now=110 * MS)
    assert not watchdog.expired(389 * MS)
    assert watchdog.expired(390 * MS)
