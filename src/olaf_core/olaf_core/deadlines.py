"""How long a silence on the control path is tolerated. Times are in nanoseconds.

Damping drops a standing robot, whereas one that holds its last set points stays up for a moment.
So a node or a computer that pauses is waited for, and every watchdog is derived from `MAX_PAUSE`.
A process that has died, and an emergency stop, wait for none of these.
"""

from olaf_core import TICK

SECOND = 1_000_000_000
STEP = round(TICK * SECOND)  # one tick

# The longest pause that is ridden out. Most walking robots survive this, and few survive 0.3 s.
MAX_PAUSE = SECOND // 5

# A reading older than this is not acted on: the motors hold until a fresh one comes.
LATE_AFTER = 3 * STEP

# What is this old counts as lost. A pause can begin a tick after the last stamp, and fresh
# readings and the answer to them can take three more ticks once it has ended.
STALE_AFTER = MAX_PAUSE + 4 * STEP

# Damping is on the wire by this long after the last usable targets.
DAMP_WITHIN = STALE_AFTER + STEP
