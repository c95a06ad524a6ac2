"""The start of a node's process, which ends when its manager does."""

import gc
import multiprocessing
import os
import signal
import sys
from importlib import import_module
from pathlib import Path
from threading import Thread

from olaf_bringup.specs import NodeSpec

STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}


def run_forked(node: NodeSpec, arguments: list[str]) -> None:
    """Run a node in a process that the fork server has just made."""
    os.setsid()  # so that it is spared the terminal's Ctrl-C, and ends in its turn
    Thread(target=_end_with_manager, daemon=True).start()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    Path("/proc/self/comm").write_text(node.name)  # as `top` shows it
    if node.priority:  # its later threads and children, such as a bus, inherit this
        os.sched_setscheduler(0, os.SCHED_RR, os.sched_param(node.priority))
    run_main(node.module, arguments)


def _end_with_manager() -> None:
    manager = multiprocessing.parent_process()
    assert manager is not None
    manager.join()  # returns even if it was killed outright
    os.kill(os.getpid(), signal.SIGTERM)


def run_main(module: str, arguments: list[str]) -> None:
    sys.argv = [module, *arguments]
    gc.disable()  # imports leave no garbage, and looking for it is a tenth of their time
    main = import_module(module).main
    gc.freeze()
    gc.enable()
    main()
