from olaf_console.reports import Reports


def warm(reports, name, degrees, limit=80, **more):
    values = {"temperature": str(degrees), "hold_below": str(limit), **more}
    reports.take(f"thermal_monitor: {name}", 1, "any words", values, 0.0)


def test_a_complaint_stays_for_a_while_beside_others_of_its_node():
    reports = Reports(())
    reports.take("teleop: node", 1, "cmd_vel clamped: from 2", {}, 0.0)
    reports.take("teleop: node", 1, "cmd_vel clamped: from 3", {}, 1.0)
    reports.take("teleop: node", 1, "joy dropped: short", {}, 2.0)
    reports.take("teleop: node", 0, "active", {}, 3.0)
    assert reports.notices(8.5) == ["teleop: joy dropped: short", "teleop: cmd_vel clamped: from 3"]
    assert reports.notices(10.5) == []


def test_heat_is_ranked_and_coloured_by_nearness_to_the_limit_and_old_readings_go():
    reports = Reports(("knee", "jaw", "hip", "neck", "tail"))
    for reading in ("knee", 55), ("jaw", 60, 70), ("hip", 79), ("neck", 81), ("tail", "nan"):
        warm(reports, *reading)
    rows = [(row["name"], row["word"], row["tone"]) for row in reports.heat.report(1.0)["rows"]]
    assert rows == [
        ("neck", "too hot", "danger"),
        ("hip", "hot", "danger"),
        ("jaw", "warm", "busy"),
        ("knee", "cool", "good"),
        ("tail", "no reading", "idle"),
    ]
    assert reports.heat.report(4.0)["summary"] == "No temperatures are coming."


def test_the_cost_of_heat_is_the_pose_that_he_holds_and_not_the_governor_s_share():
    reports = Reports(("neck_pitch",))
    warm(reports, "neck_pitch", 78, time_to_limit="12")
    reports.take("policy: governor", 1, "neck_pitch eased to 95%", {}, 0.0)
    assert reports.heat.report(0.0)["summary"].endswith(
        "in 12 s. He does less than you ask, to let it cool."
    )
    reports.heat.compare("neck_pitch", 0.6, 0.3, 1.0)
    assert "only 50 % of the neck pitch" in reports.heat.report(0.0)["summary"]
    assert reports.notices(0.0) == []


def test_a_supervisor_that_has_reported_and_then_stops_is_noticed():
    reports = Reports(())
    assert not reports.supervisor_is_silent(100.0)
    reports.take("supervisor: node", 0, "active", {"arming": "the battery is low"}, 100.0)
    assert reports.objections == "the battery is low" and not reports.supervisor_is_silent(102.0)
    assert reports.supervisor_is_silent(104.0)
