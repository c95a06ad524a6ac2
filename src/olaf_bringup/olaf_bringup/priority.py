"""Real-time scheduling for the nodes that keep him on his feet."""

import shutil
import subprocess

from olaf_core.errors import OlafError

LEAST, MOST = 2, 98


def scheduled(priority: int) -> list[str]:
    """What to put before a command. Its threads and children, such as a bus, inherit it."""
    return ["chrt", "--rr", str(priority)] if priority else []


def check_priority(priority: int) -> None:
    if not priority:
        return
    if not LEAST <= priority <= MOST:
        raise OlafError(f"priority must be 0, or from {LEAST} to {MOST}, found {priority}")
    if not shutil.which("chrt"):
        raise OlafError("priority needs the program chrt (apt install util-linux)")
    if subprocess.run([*scheduled(priority), "true"], capture_output=True).returncode:
        raise OlafError(
            f"priority {priority} is not permitted: raise rtprio (`ulimit -r`) in "
            f"/etc/security/limits.conf, or give Docker --ulimit rtprio={priority}"
        )
