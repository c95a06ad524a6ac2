"""The autonomy node: `people` and `autonomy/mood` in, `autonomy/puppet` out."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseArray
from nav_msgs.msg import Odometry
from std_msgs.msg import String

from olaf_animation.library import Library
from olaf_autonomy.guard import AREA, AREAS
from olaf_autonomy.messages import hear_pose_array
from olaf_autonomy.model import LearntOperator, Model, find_model
from olaf_autonomy.people import Whereabouts
from olaf_autonomy.pilot import Pilot, clips_on_the_spot
from olaf_autonomy.recordings import OFF
from olaf_core.errors import OlafError
from olaf_msgs.msg import AnimationState, AutonomyState, Permit, PuppetInput, RobotStatus
from olaf_ros import qos
from olaf_ros.joints import BadMessage
from olaf_ros.packed import pack
from olaf_ros.parameters import SEEDS
from olaf_ros.sensors import read_odometry
from olaf_ros.spinning import run
from olaf_ros.stamps import header_at
from olaf_ros.tick_node import TickNode
from olaf_ros.ticks import Tick


def whereabouts(odometry: Any) -> Whereabouts | None:
    """None for a message that is missing or unusable."""
    try:
        torso = odometry and read_odometry(odometry)
    except BadMessage:
        return None
    return Whereabouts(torso.position[0], torso.rotation[0]) if torso else None


class AutonomyNode(TickNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("autonomy", **options)
        self._first_mood = self.parameter("mood", OFF, "The mood to begin in, or off")
        self._path = self.parameter("model", "", "An ONNX file; empty for the character's")
        self._area = self.parameter("area", AREA, "Radius around where he begins, m", AREAS)
        self._seed = self.parameter("seed", 0, "Of the model's draws", SEEDS)

    def configure(self) -> None:
        character, chosen = self.character, Path(self._path) if self._path else None
        self._model = Model(find_model(character.folder, chosen))
        operator = partial(LearntOperator, self._model, random=np.random.default_rng(self._seed))
        clips = clips_on_the_spot(Library(character))
        if lacking := sorted(set(self._model.contract.clips[1:]) - clips):
            self.get_logger().info(f"skipping whole-body or missing clips: {', '.join(lacking)}")
        self._pilot = Pilot(character.commands.velocity, clips, operator, self._area)
        self._switch(self._first_mood)
        self._playing, self._people = "", None
        self._status: RobotStatus | None = None
        self._announced: tuple[str, str] | None = None

        self._puppet = self.publisher(PuppetInput, "autonomy/puppet")
        self._state = self.publisher(AutonomyState, "autonomy/state", qos.LATCHED)
        self._odom, self._permits = self.inbox(Odometry, "odom"), self.inbox(Permit, "permit")
        self.subscribe(PoseArray, "people", self._on_people, qos.NEWEST)
        self.subscribe(String, "autonomy/mood", self._on_mood)
        self.subscribe(RobotStatus, "status", self._on_status, qos.LATCHED)
        self.subscribe(AnimationState, "animation_state", self._on_animation, qos.LATCHED)
        super().configure()

    def activate(self) -> None:
        self._announce()

    def figures(self) -> dict[str, str]:
        return {"mood": self._pilot.mood or OFF, "remark": self._pilot.remark}

    def tick(self, tick: Tick) -> None:
        pilot, me = self._pilot, whereabouts(self._odom.previous(tick))
        if tick.restarted:
            pilot.reset()
            self._people = None
        if permit := self._permits.previous(tick):
            pilot.hear_permit(permit.walk)
        message, self._people = self._people, None
        if message and me:
            try:
                hear_pose_array(pilot.people, tick.time, message, me)
            except OlafError as error:
                self.complain("people dropped", str(error))
        puppet = pilot.step(tick.time, me, self._playing)
        self._puppet.publish(pack(PuppetInput, tick.stamp, **vars(puppet)))
        self._announce()

    def _on_people(self, message: PoseArray) -> None:
        self._people = message  # it counts from its arrival: a tracker has a clock of its own

    def _on_animation(self, state: AnimationState) -> None:
        self._playing = state.playing

    def _on_status(self, status: RobotStatus) -> None:
        """The permit shows neither a stop while he stands, nor one while he is standing up."""
        last, self._status = self._status, status
        going_down = status.mode in (RobotStatus.RESTING, RobotStatus.FAULT)
        if last and (status.stops > last.stops or (going_down and status.mode != last.mode)):
            self._pilot.stop()

    def _on_mood(self, message: String) -> None:
        try:
            self._switch(message.data)
        except OlafError as error:
            self.complain("autonomy/mood refused", str(error))
        self._announce()

    def _switch(self, name: str) -> None:
        self._pilot.switch("" if name.strip().lower() in (OFF, "") else self._model.mood(name))

    def _announce(self) -> None:
        mood, remark = state = self._pilot.mood, self._pilot.remark
        if state != self._announced:
            self._announced, header = state, header_at(self.tick_stamp or 0)
            moods = self._model.contract.moods
            self._state.publish(AutonomyState(header=header, moods=moods, mood=mood, remark=remark))
            self.get_logger().info(": ".join(filter(None, state)) or OFF)


def main() -> None:
    run(AutonomyNode)
