"""`python -m olaf_eval.bench.child PARENT MODULE ...` runs a `main` that ends with its parent."""

import ctypes
import os
import signal
import sys

from olaf_bringup.child import run_main

CHILD = [sys.executable, "-m", "olaf_eval.bench.child"]

_PR_SET_PDEATHSIG = 1

if __name__ == "__main__":
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() == int(sys.argv[1]):  # else it died before the call
        run_main(sys.argv[2], sys.argv[3:])
