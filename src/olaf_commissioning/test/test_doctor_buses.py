"""What the doctor says of the settings that servos store, and that it changes none."""

from olaf_dynamixel import table


def test_the_doctor_stores_nothing_and_names_the_stored_settings_that_matter(robot):
    olaf = robot()
    for bus in ("left_leg", "right_leg", "neck"):  # which saves time
        olaf.rig.inject(bus, "unplug")
        olaf.rewire(lambda w, bus=bus: w["buses"][bus].update(port=f"{olaf.wiring}.{bus}"))
    olaf.rewire(lambda wiring: wiring["buses"]["show"].update(rate=150, min_rate=120))
    servos = olaf.buses["show"].servos
    servos[7].table[table.HOMING_OFFSET] = 300
    servos[9].table[table.CURRENT_LIMIT] = 10
    before = [bytes(servo.table.memory[:64]) for servo in servos]
    checks = olaf.run("doctor", "--json").json["checks"]
    assert [bytes(servo.table.memory[:64]) for servo in servos] == before
    assert not any(servo.eeprom_writes for servo in servos)
    said = {(c["status"], c["check"], c["subject"]): c["detail"] for c in checks}
    assert "will store return_delay 0, mode 5 in id 1, 2, 3" in said["ok", "settings", "show"]
    assert "limited to 0.07 N·m" in said["warning", "settings", "jaw"]
    assert "calibrate it again" in said["failed", "actuators", "eyelid"]
    assert "once the driver has removed the return delays" in said["ok", "rate", "show"]
