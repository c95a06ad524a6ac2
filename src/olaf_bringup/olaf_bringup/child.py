"""`python -m olaf_bringup.child PARENT MODULE ...` runs a node that ends when its parent does."""

import ctypes
import os
import signal
import sys
from importlib import import_module

PR_SET_PDEATHSIG = 1

if __name__ == "__main__":
    _, parent, module, *arguments = sys.argv
    # The kernel sends this even if the parent is killed outright.
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() == int(parent):  # else it died before the call
        sys.argv = [module, *arguments]
        import_module(module).main()
