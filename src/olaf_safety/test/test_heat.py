from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_safety.heat import HeatWatch


def verdicts(name, readings):
    watch = HeatWatch(load_character(OLAF).joints)
    return [(watch.read([(name, value)]), watch.overheated)[1] for value in readings]


def test_each_actuator_has_its_own_limit():
    assert verdicts("jaw", [75] * 3)[-1] == "jaw is at 75 °C, and must rest at 75 °C"
    assert not any(verdicts("jaw", [75] * 2))
    assert not any(verdicts("neck_pitch", [84] * 9))


def test_garbled_readings_and_strange_names_rest_nobody():
    assert not any(verdicts("jaw", [40, 127, 127, 40, 127, float("nan"), 127]))
    assert not any(verdicts("tail", [127] * 9))


def test_he_is_not_armed_until_he_has_cooled_to_the_first_limit():
    watch = HeatWatch(load_character(OLAF).joints)
    watch.read([("left_knee", 81), ("stranger", 200)])
    assert watch.caution == "left_knee is at 81 °C, and must cool to 80 °C"
    watch.read([("left_knee", 80)])
    assert watch.caution == ""
    watch.read([("left_knee", 90)] * 3)
    assert watch.overheated and not watch.caution  # one cause is named once


def test_only_a_lasting_approach_to_the_cut_off_cannot_wait():
    watch = HeatWatch(load_character(OLAF).joints)
    verdicts = []
    for celsius in (88, 88, 88, 87.9, 88):
        watch.read([("jaw", 40), ("left_knee", celsius)])
        verdicts.append(watch.critical)
    assert verdicts == [False, False, True, False, True]
    watch.read([("jaw", 75)] * 3)
    assert watch.critical
