"""MuJoCo behind the emulated buses, so that the real drivers move the simulated robot."""

CLOCK_FILE = "clock"  # the stepped clock's socket, in the emulator's folder
TIMEOUT = 15.0  # s of real time for a driver; longer than a driver's own, for a tick's answers
