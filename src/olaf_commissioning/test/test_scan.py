from contextlib import closing

import pytest

from olaf_dynamixel import table
from olaf_hardware.clock import SteadyClock
from olaf_hardware.emulation.device import Shaft
from olaf_hardware.port import Port
from olaf_hardware.protocol import load_protocol


@pytest.fixture
def bus(workshop):
    def make(name, *ids):
        protocol = load_protocol(name)
        shafts = {id: Shaft(temperature=40 + id) for id in ids} | {"spare": Shaft()}
        chain = protocol.emulate(protocol.baud, {i: (protocol.models[0], shafts[i]) for i in ids})
        shop = workshop({"bus": chain}, shafts)
        shop.chain, shop.port = chain, shop.ports["bus"]
        return shop

    return make


@pytest.mark.parametrize("protocol", ["unitree-go", "unitree-a1", "dynamixel"])
def test_a_scan_lists_each_actuator_once_and_gives_no_torque(bus, protocol):
    shop = bus(protocol, 0, 2)
    result = shop.olaf("scan", shop.port, "--protocol", protocol, "--json")
    rows = [(row["id"], row["temperature_c"]) for row in result.json["actuators"]]
    assert (result.status, rows, shop.mechanics.driven) == (0, [(0, 40), (2, 42)], set())


def test_a_scan_finds_a_new_servo_at_its_own_baud_rate_beside_one_of_the_same_id(bus):
    shop = bus("dynamixel", 1)
    shop.chain.plug_in("XM430-W350", Shaft())
    heading, *rows = shop.olaf("scan", shop.port, "--protocol", "dynamixel").out.splitlines()
    at = heading.split().index("baud")
    found = [(*row.split()[:2], row.split()[at]) for row in rows]
    assert found == [("1", "XH540-V150", "1000000"), ("1", "XM430-W350", "57600")]


def test_a_scan_that_finds_nothing_says_what_to_check(bus):
    shop = bus("unitree-go", 1)
    result = shop.olaf("scan", shop.port, "--protocol", "unitree-a1", "--json")
    assert (result.status, result.json["actuators"]) == (1, [])
    assert "check their power" in result.err


def test_a_scan_s_mistakes_are_named(bus, tmp_path):
    shop = bus("dynamixel", 1)

    def complaint(port, protocol="dynamixel", *more):
        result = shop.olaf("scan", port, "--protocol", protocol, *more)
        assert (result.status, result.out) == (2, "")
        return result.err

    assert "does not exist; plug its adapter in" in complaint(tmp_path / "ttyUSB9")
    assert "is not a serial port" in complaint(tmp_path)
    assert "did you mean 'dynamixel'" in complaint(shop.port, "dynamixl")
    assert "baud must be from" in complaint(shop.port, "dynamixel", "--baud", "0")
    with closing(Port(shop.port, 9600, SteadyClock())):
        assert "another program has" in complaint(shop.port)


def settings(servo):
    return servo.id, table.BAUDS[servo.table[table.BAUD]], servo.table[table.RETURN_DELAY]


def test_a_new_servo_is_set_up_beside_a_working_id_1_which_is_left_alone(bus):
    shop = bus("dynamixel", 1)
    new = shop.chain.plug_in("XC330-T288", Shaft())
    assert "another servo has id 1" in shop.olaf("servo", shop.port, "--id", 1).err
    assert new.eeprom_writes == 0
    result = shop.olaf("servo", shop.port, "--id", 7, "--json")
    assert (result.json["model"], settings(new)) == ("XC330-T288", (7, 1_000_000, 0))
    assert "no new servo answers" in shop.olaf("servo", shop.port, "--id", 8).err
    words = ["--from-id", "7", "--id", "9", "--baud", "3000000", "--return-delay", "20"]
    assert shop.olaf("servo", shop.port, *words).status == 0
    assert settings(new) == (9, 3_000_000, 10)
    assert shop.chain.servos[0].eeprom_writes == 0


def test_two_new_servos_at_once_are_noticed_and_not_changed(bus, caplog):
    shop = bus("dynamixel")
    twins = [shop.chain.plug_in("XH540-V150", Shaft()) for _ in range(2)]
    assert "one new servo at a time" in shop.olaf("servo", shop.port, "--id", 3).err
    assert [servo.eeprom_writes for servo in twins] == [0, 0]
    shop.olaf("scan", shop.port, "--protocol", "dynamixel", "--baud", 57600)
    assert "two servos may share an id" in caplog.text


@pytest.mark.parametrize("words", ["--id 253", "--id 2 --baud 500000", "--id 2 --return-delay 3"])
def test_a_setting_that_no_servo_has_is_refused(bus, words):
    shop = bus("dynamixel")
    new = shop.chain.plug_in("XH540-V150", Shaft())
    result = shop.olaf("servo", shop.port, *words.split())
    assert (result.status, new.eeprom_writes) == (2, 0)
    assert f"found {words.split()[-1]}" in result.err
