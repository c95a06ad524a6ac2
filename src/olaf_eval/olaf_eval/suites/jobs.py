"""Trials side by side, a core each, with the same result on any number of cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import replace
from typing import Any, TypeVar

from olaf_training.trials.trial import Series

K = TypeVar("K")
Job = Callable[[Series], Any]

_inherited: list[tuple[Job, Series]] = []  # in a worker, which gets them by forking


def run_jobs(series: Series, jobs: Mapping[K, Job]) -> dict[K, Any]:
    """Call each job with a copy of `series` whose draws depend only on the job's place in `jobs`.

    They start in order, so the longest should come first.
    """
    work = [(job, replace(series, stream=i + 1)) for i, job in enumerate(jobs.values())]
    cores, context = len(os.sched_getaffinity(0)), multiprocessing.get_context("fork")
    with ProcessPoolExecutor(min(cores, len(work)), context, _start, (work,)) as pool:
        futures = [pool.submit(_run, index) for index in range(len(work))]
        try:
            for done, future in enumerate(as_completed(futures), start=1):
                future.result()
                end = "\r" if done < len(work) and sys.stderr.isatty() else "\n"
                print(f"{done} of {len(work)} trials done", end=end, file=sys.stderr)
        finally:
            pool.shutdown(cancel_futures=True)
    return {name: future.result() for name, future in zip(jobs, futures, strict=True)}


def _start(work: list[tuple[Job, Series]]) -> None:
    _inherited[:] = work
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, and silently
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


def _run(index: int) -> Any:
    job, series = _inherited[index]
    return job(series)
