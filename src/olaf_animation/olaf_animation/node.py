"""The animation node: `puppet` in, `policy_command` and `show/targets` out."""

from typing import Any

import numpy as np

from olaf_animation.engine import Engine
from olaf_animation.inputs import Puppet
from olaf_core.signals import Targets
from olaf_msgs.msg import JointTargets, PolicyCommand, PuppetInput
from olaf_ros.joints import command_message, finite, targets_message
from olaf_ros.spinning import run
from olaf_ros.tick_node import TickNode
from olaf_ros.ticks import Tick


class AnimationNode(TickNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("animation", **options)

    def configure(self) -> None:
        self._engine = Engine(self.character)
        self._puppet = self.inbox(PuppetInput, "puppet")
        self._command = self.publisher(PolicyCommand, "policy_command")
        self._show = self.publisher(JointTargets, "show/targets")
        super().configure()

    def tick(self, tick: Tick) -> None:
        puppet = self._puppet.previous(tick)
        velocity = finite("puppet velocity", puppet.velocity) if puppet else np.zeros((1, 3))
        performance = self._engine.step(tick.time, Puppet(velocity[0]))

        header, neck, show = tick.states.header, self.character.neck, self.character.show
        # The targets go last, since they let the simulator start the tick that reads the command.
        self._command.publish(command_message(header, performance.command, neck.names))
        targets = Targets(performance.show, show.kp[None], show.kd[None])
        self._show.publish(targets_message(header, targets, show.names))


def main() -> None:
    run(AnimationNode)
