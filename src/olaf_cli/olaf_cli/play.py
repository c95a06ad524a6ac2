"""`olaf play`."""

from dataclasses import dataclass

import tyro

from olaf_core.errors import OlafError
from olaf_msgs.action import PlayAnimation
from olaf_ros.client import AnyRobotOptions, connect


@dataclass(frozen=True)
class Options(AnyRobotOptions):
    """Play a clip on a running robot, and wait for its end. Ctrl-C cancels it."""

    name: tyro.conf.Positional[str]
    """One of the clips that `olaf clips` lists."""


def main(argv: list[str]) -> int:
    options = tyro.cli(Options, args=argv, prog="olaf play")
    # Bytes that are no text cannot be sent, and name no clip.
    name = options.name.encode(errors="replace").decode()
    with connect(options, "play") as client:
        result = client.run(PlayAnimation, "play_animation", PlayAnimation.Goal(name=name))
    if not result.success:
        raise OlafError(result.reason)
    return 0
