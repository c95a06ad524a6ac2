"""Real-time scheduling for the nodes that keep him on his feet."""

import resource
import shutil
import subprocess

from olaf_core.errors import OlafError

LEAST, USUAL, MOST = 2, 40, 98


def scheduled(priority: int) -> list[str]:
    """What to put before a command. Its threads and children, such as a bus, inherit it."""
    return ["chrt", "--rr", str(priority)] if priority else []


def best_priority() -> int:
    """`USUAL`, or the highest below it that this user may take; 0 if there is none."""
    allowed, _ = resource.getrlimit(resource.RLIMIT_RTPRIO)  # root is not bound by it
    candidates = [USUAL, allowed] if LEAST <= allowed < USUAL else [USUAL]
    return next(filter(_is_permitted, candidates), 0) if shutil.which("chrt") else 0


def check_priority(priority: int | None) -> None:
    """Refuse a priority that was asked for and cannot be had."""
    if not priority:
        return
    if not LEAST <= priority <= MOST:
        raise OlafError(f"priority must be 0, or from {LEAST} to {MOST}, found {priority}")
    if not shutil.which("chrt"):
        raise OlafError("priority needs the program chrt (apt install util-linux)")
    if not _is_permitted(priority):
        raise OlafError(
            f"priority {priority} is not permitted: raise rtprio (`ulimit -r`) in "
            f"/etc/security/limits.conf, or give Docker --ulimit rtprio={priority}"
        )


def _is_permitted(priority: int) -> bool:
    return subprocess.run([*scheduled(priority), "true"], capture_output=True).returncode == 0
