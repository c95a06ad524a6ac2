"""Environments in processes of their own, a core each.

Half of a tick is NumPy on small arrays, which threads cannot share out.
"""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from olaf_core.character import build_character
from olaf_core.errors import OlafError
from olaf_core.schema import CharacterFile
from olaf_policy.policy import Policy
from olaf_policy.reference import Motions
from olaf_training.environment import Environment
from olaf_training.rollout import Actor, Rollout, VecEnv, side_by_side
from olaf_training.settings import Settings

# With fewer robots, a worker's time goes to Python. Further cores become threads of the physics.
FEWEST_ROBOTS = 64

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class EnvironmentSpec:
    """All that another process needs to make an environment."""

    folder: Path
    file: CharacterFile
    kind: str
    settings: Settings
    weights: dict[str, float]
    count: int
    seed: int
    threads: int
    partners: dict[str, Path]  # the policies that it takes over from, by skill
    focus: str = ""

    def make(self, motions: Motions | None = None) -> Environment:
        motions = motions or Motions(build_character(self.folder, self.file))
        return Environment(
            motions,
            self.kind,
            self.weights,
            self.settings,
            count=self.count,
            seed=self.seed,
            threads=self.threads,
            partners={k: Policy(path, motions.character, k) for k, path in self.partners.items()},
            focus=self.focus,
        )

    def shared_out(self) -> list["EnvironmentSpec"]:
        workers = max(min(self.threads, self.count // FEWEST_ROBOTS), 1)
        return [
            replace(
                self,
                count=(self.count + index) // workers,
                threads=(self.threads + index) // workers,
                seed=self.seed + (index << 80),  # above every run's seed, below an evaluation's
            )
            for index in range(workers)
        ]


class Workers:
    """A `VecEnv`. The processes end with `close`, or when this one dies."""

    def __init__(self, specs: list[EnvironmentSpec]) -> None:
        self.settings, self.weights = specs[0].settings, specs[0].weights
        self._links: list[Connection] = []
        self._processes: list[subprocess.Popen[bytes]] = []
        try:
            for _ in specs:
                self._start()
            legs, actions, actor, critic = zip(*self._ask(specs), strict=True)
        except BaseException:
            self.close()
            raise
        self.legs: int = legs[0]
        self.actions: int = actions[0]
        self.actor, self.critic = np.vstack(actor), np.vstack(critic)

    def roll_out(self, actor: Actor, ticks: int) -> Rollout:
        rollout = side_by_side(
            self._ask([(self.settings, self.weights, actor, ticks)] * len(self._links))
        )
        self.critic = rollout.critic[-1]
        self.actor = self.critic[:, : self.actor.shape[1]]
        return rollout

    def close(self) -> None:
        for link, process in zip(self._links, self._processes, strict=True):
            link.close()
            process.kill()
            process.wait()

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._processes.append(
                subprocess.Popen(
                    [sys.executable, "-m", __name__, str(theirs.fileno())],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    env=os.environ | _ONE_THREAD,
                    pass_fds=[theirs.fileno()],
                    process_group=0,  # Ctrl-C is for the parent, which first ends its update
                )
            )
        self._links.append(Connection(ours.detach()))

    def _ask(self, questions: list[Any]) -> list[Any]:
        try:
            for link, question in zip(self._links, questions, strict=True):
                link.send(question)
            return [link.recv() for link in self._links]
        except (EOFError, OSError):
            raise OlafError(
                "a training worker ended, perhaps out of memory; try fewer --threads or --robots,"
                " with --resume if a checkpoint was saved"
            ) from None


@contextmanager
def open_environments(spec: EnvironmentSpec, motions: Motions) -> Iterator[VecEnv]:
    """The spec's robots, on its number of cores. Making `motions` has cached the gait."""
    specs = spec.shared_out()
    if len(specs) == 1:
        yield spec.make(motions)
        return
    workers = Workers(specs)
    try:
        yield workers
    finally:
        workers.close()


def _serve(link: Connection) -> None:
    environment = link.recv().make()
    link.send((environment.legs, environment.actions, environment.actor, environment.critic))
    while True:
        environment.settings, environment.weights, actor, ticks = link.recv()
        link.send(environment.roll_out(actor, ticks))


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
