"""The emulator on a pseudo-terminal, as the maker's own library sees it."""

import dynamixel_sdk as sdk
import pytest

from olaf_dynamixel import packet, table
from olaf_dynamixel.emulation.chain import Chain
from olaf_dynamixel.models import ANGLE_STEP, SPEED_STEP
from olaf_hardware.emulation.device import Shaft
from olaf_hardware.emulation.rig import Rig

BAUD = 1_000_000
OK = (sdk.COMM_SUCCESS, 0)
library = sdk.PacketHandler(2.0)


@pytest.fixture
def chain():
    return Chain(BAUD, {id: ("XM430-W350", Shaft()) for id in (1, 2, 3)})


@pytest.fixture
def port(chain, monkeypatch):
    """The library's own port. It blocks for its bytes, so that load cannot time it out."""
    monkeypatch.setattr(sdk.port_handler, "LATENCY_TIMER", 60_000)
    with Rig({"bus": chain}, stepped=False) as rig, rig.running():
        handler = sdk.PortHandler(rig.ports["bus"])
        assert handler.setBaudRate(BAUD)
        handler.ser.timeout = 120
        yield handler
        handler.closePort()


def test_the_library_pings_and_reads_the_factory_settings(port):
    assert library.ping(port, 2) == (1020, *OK)
    found = [library.read1ByteTxRx(port, 2, at)[0] for at in (7, 8, 9, 11, 31, 63, 64)]
    assert found == [2, 3, 250, 3, 80, 52, 0]


def test_the_eeprom_is_locked_while_the_torque_is_on(port):
    assert library.write1ByteTxRx(port, 1, 64, 1) == OK
    assert library.write1ByteTxRx(port, 1, 11, 5) == (0, sdk.ERRNUM_ACCESS)
    assert library.write1ByteTxRx(port, 1, 64, 0) == OK
    assert library.write2ByteTxRx(port, 1, 84, 100) == OK
    assert library.write2ByteTxRx(port, 1, 102, 10) == OK
    assert library.write1ByteTxRx(port, 1, 11, 5) == OK
    assert [library.read2ByteTxRx(port, 1, at)[0] for at in (84, 102)] == [800, 1193]


def test_bad_writes_get_the_manual_s_errors(port):
    assert library.write4ByteTxRx(port, 1, 116, 4096)[1] == sdk.ERRNUM_DATA_LIMIT
    assert library.write2ByteTxRx(port, 1, 116, 5)[1] == sdk.ERRNUM_DATA_LENGTH
    assert library.write1ByteTxRx(port, 1, 7, 253)[1] == sdk.ERRNUM_DATA_RANGE
    assert library.write4ByteTxRx(port, 1, 132, 0)[1] == sdk.ERRNUM_ACCESS


@pytest.mark.parametrize("read", ["txRxPacket", "fastSyncRead"])
def test_the_library_s_group_write_and_reads_agree_with_the_shafts(chain, port, read):
    writer = sdk.GroupSyncWrite(port, library, 116, 4)
    reader = sdk.GroupSyncRead(port, library, 126, 21)
    for servo in chain.servos:
        servo.shaft.position, servo.shaft.velocity = servo.id * ANGLE_STEP, -3 * SPEED_STEP
        assert library.write1ByteTxRx(port, servo.id, 64, 1) == OK
        writer.addParam(servo.id, list((3072).to_bytes(4, "little")))
        reader.addParam(servo.id)
    assert (writer.txPacket(), getattr(reader, read)()) == (0, 0)
    assert [reader.getData(id, 132, 4) for id in (1, 2, 3)] == [2049, 2050, 2051]
    assert (reader.getData(2, 128, 4), reader.getData(2, 144, 2)) == (2**32 - 3, 240)
    assert [servo.shaft.target for servo in chain.servos] == pytest.approx([1.5708] * 3, abs=1e-4)


def test_the_library_sees_an_overheated_servo_shut_down(chain, port):
    assert library.write1ByteTxRx(port, 3, 64, 1) == OK
    chain.servos[2].shaft.temperature = 81
    assert library.read1ByteTxRx(port, 3, 70) == (4, 0, sdk.ERRBIT_ALERT)
    chain.servos[2].shaft.temperature = 40
    library.write1ByteTxRx(port, 3, 64, 1)
    assert library.read1ByteTxRx(port, 3, 64)[0] == 0
    assert chain.servos[2].shaft.kp == 0


def ask(chain, request, ms=0):
    replies = chain.receive(request, ms * 10**6)
    return [each.parameters for _, frame in replies for each in packet.Decoder().feed(frame)]


def test_each_reply_waits_for_its_return_delay_and_for_the_one_before(chain):
    request = packet.sync_read([3, 1, 2], 126, 21)
    times = [due for due, _ in chain.receive(request, 0)]
    each = 500_000 + 20_000 + 320_000
    assert times == [len(request) * 10_000 + turn * each for turn in (1, 2, 3)]
    chain.inject("silent", 1)
    assert len(ask(chain, request)) == 1


def test_a_tripped_watchdog_refuses_goals_until_it_is_zeroed(chain):
    goal = packet.write(1, 116, bytes(4))
    ask(chain, packet.write(1, 98, b"\2") + packet.write(1, 64, b"\1"))
    ask(chain, packet.read(2, 0, 2), ms=39)  # a packet for another servo feeds it too
    assert ask(chain, goal, ms=78) == [b"\0"]
    assert ask(chain, goal + packet.read(1, 98, 1), ms=119) == [b"\4", b"\0\xff"]
    assert ask(chain, packet.write(1, 98, b"\2") + goal, ms=120)[1] == b"\4"
    assert ask(chain, packet.write(1, 98, b"\0") + goal, ms=121)[1] == b"\0"


def test_a_reboot_loses_gains_and_turns_but_not_the_eeprom(chain):
    servo = chain.servos[0]
    servo.shaft.position = 4100 * ANGLE_STEP
    ask(chain, packet.write(1, 11, b"\5") + packet.write(1, 84, b"\1\0"))
    assert ask(chain, packet.read(1, 132, 2)) == [b"\0" + (6148).to_bytes(2, "little")]
    ask(chain, packet.encode(1, packet.REBOOT))
    assert ask(chain, packet.read(1, 132, 2), ms=100) == []
    assert ask(chain, packet.read(1, 132, 2), ms=400) == [b"\0" + (2052).to_bytes(2, "little")]
    assert (servo.table[table.MODE], servo.table[table.P_GAIN]) == (5, 800)


def test_the_controller_s_output_is_pwm_in_position_mode_and_a_current_in_current_mode(chain):
    first, second = (servo.shaft for servo in chain.servos[:2])
    ask(chain, packet.write(1, 64, b"\1"))
    assert first.kp * ANGLE_STEP == pytest.approx(800 / 128 / 885 * 4.1)
    assert first.kd * 46 * SPEED_STEP / 0.229 == pytest.approx(4.1)  # no torque at 46 rpm
    for address, data in ((11, b"\0"), (102, b"\x9c\xff"), (64, b"\1")):
        ask(chain, packet.write(2, address, data))
    assert (second.kp, second.feedforward) == (0, pytest.approx(-100 * 0.00269 * 4.1 / 2.3))
