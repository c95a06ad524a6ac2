"""Listens to the puppeteer of a running robot."""

import math
import sys
from contextlib import suppress

import numpy as np
from rclpy.qos import QoSProfile

from olaf_animation.authoring.recording import ClipRecorder
from olaf_animation.clip_file import MAX_DURATION
from olaf_animation.inputs import Puppet
from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_msgs.msg import PuppetInput
from olaf_ros.client import Client
from olaf_ros.stamps import SECOND, stamp_of
from olaf_ros.watch import RobotWatch

_BACKLOG = QoSProfile(depth=500)  # 10 s, so that a busy computer loses none of the performance


def record_puppet(
    client: Client, character: Character, duration: float | None, timeout: float
) -> ClipRecorder:
    """Until Ctrl-C, the duration or trouble with the robot, none of which loses the take."""
    recording, watch = ClipRecorder(character), RobotWatch(client, timeout)
    if watch.trouble:
        raise OlafError(f"he cannot be recorded: {watch.trouble}")

    def done() -> bool:
        return recording.full or recording.length > (duration or math.inf) - TICK / 2

    def take(message: PuppetInput) -> None:
        velocity, posture, gaze = map(np.array, (message.velocity, message.posture, message.gaze))
        if not done() and np.isfinite([*velocity, *posture, *gaze, message.head_roll]).all():
            puppet = Puppet(velocity, message.walk, posture, gaze, message.head_roll)
            recording.add(stamp_of(message.header) / SECOND, puppet, message.presses, message.clip)

    client.node.create_subscription(PuppetInput, "puppet", take, _BACKLOG)
    client.expect("puppet", lambda: recording.length)
    print("Recording. Ctrl-C saves.", file=sys.stderr, flush=True)
    with suppress(KeyboardInterrupt):
        client.until(lambda: done() or watch.trouble)
    last = watch.time
    for _ in range(_BACKLOG.depth):  # what was performed before the end may still be queued
        if done() or recording.end >= last:
            break
        client.spin(0)
    if recording.full or watch.trouble:
        why = watch.trouble or f"a clip lasts at most {MAX_DURATION:g} s"
        print(f"olaf: the recording ended: {why}", file=sys.stderr)
    if recording.walked:
        print("olaf: a clip holds no walking; a show adds it (olaf perform)", file=sys.stderr)
    return recording
