import pytest

from olaf_safety.drivers import DriverReport, DriverWatch
from olaf_safety.signs import Drivers

BODY, SHOW = DriverReport("body_driver", True), DriverReport("show_driver", False)


def test_a_driver_that_was_never_heard_forbids_arming_and_is_no_fault():
    watch = DriverWatch(["body_driver", "show_driver"])
    watch.read(BODY)
    watch.tick()
    assert watch.summary == Drivers(unready=("nothing from show_driver",))


@pytest.mark.parametrize(("report", "ticks", "field"), [(BODY, 14, "lost"), (SHOW, 25, "impaired")])
def test_silence_is_death_until_it_reports_again(report, ticks, field):
    watch = DriverWatch([])
    watch.read(report)
    for _ in range(ticks):
        assert watch.summary == Drivers()
        watch.tick()
    assert watch.summary == Drivers(**{field: f"{report.name} has stopped reporting"})
    watch.read(report)
    assert watch.summary == Drivers()


def test_a_death_waits_for_no_timeout_and_lasts_until_the_body_is_reported_again():
    watch = DriverWatch([])
    watch.body_driver_died()
    watch.read(SHOW)
    assert watch.summary == Drivers(lost="the body's driver has ended")
    watch.read(BODY)
    assert watch.summary == Drivers()


def test_the_drivers_own_words_are_passed_on():
    watch = DriverWatch(["a", "b"])
    watch.read(DriverReport("a", False, fault="unplugged", dropped=("jaw: overload",)))
    watch.read(
        DriverReport("b", True, unready=("too slow", "id 2 is silent"), fault="knee: encoder")
    )
    assert watch.summary == Drivers(
        lost="b: knee: encoder",
        impaired="a: unplugged",
        unready=("b: too slow", "b: id 2 is silent"),
        dropped=("jaw: overload",),
    )
