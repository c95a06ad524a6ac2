import re

from olaf_console.reports import Reports


def plain(html):
    return re.sub(r"(<[^>]+>)+", "|", html).strip("|")


def test_a_complaint_stays_for_a_while_beside_others_of_its_node():
    reports = Reports(())
    reports.take("teleop: node", 1, "cmd_vel clamped: from 2", {}, 0.0)
    reports.take("teleop: node", 1, "cmd_vel clamped: from 3", {}, 1.0)
    reports.take("teleop: node", 1, "joy dropped: short", {}, 2.0)
    reports.take("teleop: node", 0, "active", {}, 3.0)
    assert reports.notices(8.5) == ["teleop: joy dropped: short", "teleop: cmd_vel clamped: from 3"]
    assert reports.notices(10.5) == []


def test_the_actuator_nearest_its_limit_comes_first_and_old_readings_go():
    reports = Reports(("knee", "jaw", "tail"))
    for name, degrees, limit in (("knee", "70", "80"), ("jaw", "65", "70"), ("tail", "nan", "70")):
        values = {"temperature": degrees, "hold_below": limit}
        reports.take(f"thermal_monitor: {name}", 0, "ok", values, 0.0)
    hottest, every = map(plain, reports.temperatures(1.0))
    assert hottest == "jaw|65 of 70 °C|knee|70 of 80 °C" and every.endswith("tail|no reading")
    assert plain(reports.temperatures(4.0)[0]) == "no temperatures"
