"""`python -m olaf_bringup.child PARENT MODULE ...` runs a node that ends when its parent does."""

import ctypes
import gc
import os
import signal
import sys
from importlib import import_module

PR_SET_PDEATHSIG, PR_SET_NAME = 1, 15


def run_node(parent: int, module: str, arguments: list[str]) -> None:
    prctl = ctypes.CDLL(None).prctl
    # The kernel sends this even if the parent is killed outright.
    prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() == parent:  # else it died before the call
        for argument in arguments:
            if argument.startswith("__node:="):
                prctl(PR_SET_NAME, argument.partition("=")[2].encode())  # as `top` shows it
        sys.argv = [module, *arguments]
        gc.disable()  # imports leave no garbage, and looking for it is a tenth of their time
        main = import_module(module).main
        gc.freeze()
        gc.enable()
        main()


if __name__ == "__main__":
    run_node(int(sys.argv[1]), sys.argv[2], sys.argv[3:])
