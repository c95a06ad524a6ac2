"""The IMU driver: `imu/data` once a tick, from a WitMotion sensor or from another topic."""

import threading
from collections import deque
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from sensor_msgs.msg import Imu
from std_msgs.msg import String

from olaf_core import TICK
from olaf_core.errors import OlafError
from olaf_hardware.clock import SECOND, stamp_offset
from olaf_hardware.emulation.stepped_clock import emulation_ended, open_clock
from olaf_hardware.imu.conditioner import Conditioner
from olaf_hardware.imu.sample import Sample
from olaf_hardware.imu.witmotion import WitMotion
from olaf_hardware.wiring import load_wiring
from olaf_ros import qos
from olaf_ros.lifecycle import IDLE, OlafNode
from olaf_ros.spinning import run
from olaf_ros.stamps import header_at

PERIOD = round(TICK * SECOND)
# ns before each tick, which the body driver starts on the clock's multiples of the period.
LEAD = SECOND // 500

_MAX_WAITING = 200  # relayed samples


class ImuNode(OlafNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("imu_driver", **options)
        self._wiring_file = self.parameter("wiring", "", "The wiring file; else the character's")
        self._address = self.parameter("clock", "", "An emulator's clock; else the steady one")
        self._stop = threading.Event()

    def configure(self) -> None:
        wiring = load_wiring(self.character, self._wiring_file)
        imu = self._imu = wiring.imu
        self._time = open_clock(self._address)
        self._offset = stamp_offset(self._time)
        self._conditioner = Conditioner(imu.rotation)
        self._relayed: deque[Sample] = deque(maxlen=_MAX_WAITING)
        self._sensor: WitMotion | None = None
        self._trouble, topic = "", imu.topic or ""
        try:
            if imu.port:
                self._sensor = WitMotion(imu.port, imu.baud, self._time)
                self._configured.callback(self._sensor.close)
            elif self.resolve_topic_name(topic) == self.resolve_topic_name("imu/data"):
                raise OlafError("imu.topic: imu/data is this driver's output; remap the sensor's")
            else:
                self.subscribe(Imu, topic, self._on_imu, qos.SENSOR)
        except OlafError as error:
            raise OlafError(f"{wiring.path}: {error}") from None
        except (InvalidTopicNameException, RuntimeError):
            raise OlafError(f"{wiring.path}: imu.topic: '{imu.topic}' is no topic name") from None
        self._readings = self.publisher(Imu, "imu/data")
        self._troubles = self.publisher(String, "imu/trouble", qos.LATCHED)

    def activate(self) -> None:
        self._stop.clear()
        self._relayed.clear()
        self._troubles.publish(String(data=self._trouble))
        # The executor's waits are in real time, and these must be on the drivers' clock.
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def deactivate(self) -> None:
        self._stop.set()
        self._thread.join(1.0)  # an emulator's clock may be standing still

    def poll(self, now: float) -> float:
        if not self._thread.is_alive():
            self.complain("imu", "its reader has ended; see the log")
        elif self._trouble:
            self.complain("imu", self._trouble)
        return IDLE

    def figures(self) -> dict[str, str]:
        counts = self._conditioner
        figures = {
            "samples": counts.received,
            "repeated samples": counts.repeated,
            "rejected samples": counts.rejected,
        }
        if self._sensor:
            figures["unreadable bytes"] = self._sensor.decoder.skipped
        return {name: str(value) for name, value in figures.items()}

    def _on_imu(self, imu: Imu) -> None:
        self._relayed.append(sample_of(imu))

    def _run(self) -> None:
        clock, me = self._time, threading.current_thread()
        last = clock.now() - PERIOD
        while True:
            due = ((clock.now() + LEAD) // PERIOD + 1) * PERIOD - LEAD
            while clock.now() < due:
                clock.wait(due)
            if self._stop.is_set() or self._thread is not me:
                return
            now = clock.now()
            self._tick(due + (now - due) // PERIOD * PERIOD + self._offset, (now - last) / SECOND)
            last = now

    def _tick(self, stamp: int, seconds: float) -> None:
        if self._sensor:
            samples = self._sensor.read()
        else:
            samples = [self._relayed.popleft() for _ in range(len(self._relayed))]
        if emulation_ended(self._time):
            return
        if reading := self._conditioner.tick(samples, seconds):
            imu = Imu(header=header_at(stamp, "imu_link"))
            q, spin, force = imu.orientation, imu.angular_velocity, imu.linear_acceleration
            q.w, q.x, q.y, q.z = reading.orientation
            spin.x, spin.y, spin.z = reading.gyro
            force.x, force.y, force.z = reading.acceleration
            self._readings.publish(imu)
        trouble = self._conditioner.trouble
        if trouble and self._sensor and self._sensor.trouble:
            trouble = self._sensor.trouble
        elif trouble:
            trouble += f" ({self._imu.port or self._imu.topic})"
        if trouble != self._trouble:
            self._trouble = trouble
            self._troubles.publish(String(data=trouble))


def sample_of(imu: Imu) -> Sample:
    q, spin, force = imu.orientation, imu.angular_velocity, imu.linear_acceleration
    absent = imu.orientation_covariance[0] == -1  # REP 145
    orientation = (0.0,) * 4 if absent else (q.w, q.x, q.y, q.z)
    return Sample(orientation, (spin.x, spin.y, spin.z), (force.x, force.y, force.z))


def main() -> None:
    run(ImuNode)
