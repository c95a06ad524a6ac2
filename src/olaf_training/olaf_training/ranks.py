"""Training on several machines, under `torchrun`. rsl_rl averages the gradients itself."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import distributed

T = TypeVar("T")


class Ranks:
    """The processes of one training run. Without `torchrun` there is one."""

    def __init__(self) -> None:
        self.rank = int(os.environ.get("RANK", 0))
        self.count = int(os.environ.get("WORLD_SIZE", 1))
        self.on_this_machine = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        # Every rank has the same network, so each machine keeps files of its own.
        self.writes = os.environ.get("LOCAL_RANK", "0") == "0"

    @contextmanager
    def joined(self) -> Iterator[None]:
        if self.count == 1:
            yield
            return
        distributed.init_process_group("gloo")
        try:
            yield
        finally:
            distributed.destroy_process_group()

    def mean(self, values: dict[str, float]) -> dict[str, float]:
        """Over the ranks, each of which must call this. So all decide on the same figures."""
        if self.count == 1:
            return values
        names = sorted(values)
        sums = torch.tensor([values[name] for name in names], dtype=torch.float64)
        distributed.all_reduce(sums)
        return dict(zip(names, (sums / self.count).tolist(), strict=True))

    def from_first(self, value: T) -> T:
        """The first rank's value, which travels as JSON. Every rank must call this."""
        if self.count == 1:
            return value
        text = torch.tensor(list(json.dumps(value).encode()), dtype=torch.uint8)
        distributed.broadcast(length := torch.tensor(len(text)), src=0)
        distributed.broadcast(text.resize_(int(length)), src=0)
        first: T = json.loads(bytes(text.tolist()))
        return first

    def all_agree(self, opinion: bool) -> bool:
        """It also waits for every rank."""
        return self.mean({"": float(opinion)})[""] == 1
