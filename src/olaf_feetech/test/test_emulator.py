"""The emulator, driven over a pseudo-terminal by the maker's own library."""

import pytest
import scservo_sdk as sdk

from olaf_feetech.models import ANGLE_STEP
from olaf_feetech.protocol import FEETECH
from olaf_hardware.emulation.device import Shaft
from olaf_hardware.emulation.mechanics import FreeShafts
from olaf_hardware.emulation.rig import Rig

OK = sdk.COMM_SUCCESS


class Maker(sdk.PortHandler):
    """The library's port, on the rig's time: the rig runs while the library polls."""

    def __init__(self, rig):
        super().__init__(rig.ports["bus"])
        self.rig = rig
        self.openPort()

    def getCurrentTime(self):
        self.rig.run_for(0.001)
        return self.rig.now() / 1e6


@pytest.fixture
def lab():
    shafts = {id: Shaft(voltage=7.4) for id in (1, 2, 3)}
    chain = FEETECH.emulate(FEETECH.baud, {id: ("STS3215", s) for id, s in shafts.items()})
    with Rig({"bus": chain}, FreeShafts(shafts.values(), inertia=0.028)) as rig:
        port = Maker(rig)
        yield sdk.sms_sts(port), rig, shafts
        port.closePort()


def test_it_answers_pings_and_reads(lab):
    servo, rig, shafts = lab
    assert servo.ping(2) == (777, OK, 0)
    assert servo.ping(9)[1] == sdk.COMM_RX_TIMEOUT
    rig.mechanics.shafts.clear()
    shafts[1].position, shafts[1].velocity = -1000 * ANGLE_STEP, -150 * ANGLE_STEP
    assert servo.ReadPosSpeed(1) == (1048, -150, OK, 0)
    assert servo.read1ByteTxRx(1, sdk.SMS_STS_PRESENT_VOLTAGE)[0] == 74
    assert servo.read1ByteTxRx(1, sdk.SMS_STS_PRESENT_TEMPERATURE)[0] == 30
    rig.inject("bus", "overload", 1)
    assert servo.ping(1)[2] == sdk.ERRBIT_OVERLOAD


def test_a_goal_turns_the_torque_on_and_holds_for_ever_at_its_speed(lab):
    servo, rig, shafts = lab
    assert servo.WritePosEx(1, 2248, 1000, 0) == (OK, 0)
    rig.run_for(0.1)
    assert 2070 < servo.ReadPos(1)[0] < 2150  # its goal has gone 100 counts
    rig.run_for(0.4)
    assert servo.ReadPos(1)[0] == pytest.approx(2248, abs=1)
    assert servo.read1ByteTxRx(1, sdk.SMS_STS_TORQUE_ENABLE)[0] == 1
    assert shafts[1].kp == pytest.approx(17.8, rel=0.03)  # as BAM measured at the factory's P
    assert shafts[2].kp == 0
    servo.write1ByteTxRx(1, sdk.SMS_STS_TORQUE_ENABLE, 0)
    assert shafts[1].kp == shafts[1].kd == 0


def test_group_and_registered_writes_and_a_group_read(lab):
    servo, rig, _ = lab
    for id in (1, 2):
        servo.SyncWritePosEx(id, 2048 - 50 * id, 0, 0)
    assert servo.groupSyncWrite.txPacket() == OK
    assert servo.RegWritePosEx(3, 2100, 0, 0) == (OK, 0)
    group = sdk.GroupSyncRead(servo, sdk.SMS_STS_PRESENT_POSITION_L, 4)
    for id in (3, 1, 2):
        group.addParam(id)

    def positions():
        rig.run_for(0.6)
        assert group.txRxPacket() == OK
        return [group.getData(id, sdk.SMS_STS_PRESENT_POSITION_L, 2) for id in (1, 2, 3)]

    assert positions() == pytest.approx([1998, 1948, 2048], abs=1)
    servo.RegAction()
    assert positions() == pytest.approx([1998, 1948, 2100], abs=1)


def test_an_id_outlasts_a_restart_only_if_it_was_unlocked(lab):
    servo, rig, _ = lab
    servo.unLockEprom(1)
    servo.write1ByteTxRx(1, sdk.SMS_STS_ID, 11)
    servo.write1ByteTxRx(2, sdk.SMS_STS_ID, 12)
    assert servo.ping(12)[1] == OK
    rig.inject("bus", "brownout")
    rig.run_for(0.31)
    assert [servo.ping(id)[1] == OK for id in (1, 11, 2, 12)] == [False, True, True, False]
