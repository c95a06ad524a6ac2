"""Behaviour cloning of a `Regulator` into a new actor, which saves PPO a million steps."""

from collections.abc import Iterator
from copy import deepcopy

import numpy as np
import torch

from olaf_core import TICK, Array
from olaf_motion.size import small_scale
from olaf_policy.observation import PHASE
from olaf_policy.reference import Motions
from olaf_policy.skills import skill_named
from olaf_training.learner import Learner
from olaf_training.plan import Budget
from olaf_training.regulator import Regulator
from olaf_training.rollout import Rollout

_ROUNDS = 4  # each regulator keeps him nearer the reference, and so gives the next better data
_STEPS = 30_720  # a round
_FEWEST_TICKS = 60  # a round, which is two cycles
_FEWEST_ROBOTS = 64  # with fewer, the rounds would take minutes
_HELP = 0.6  # of the falls with no policy, at most, or the regulator is dropped
_UPDATES = 600  # a round
_BATCH = 256
_BATCHES_AT_A_TIME = 30  # labelling every sample at once would take over half a gigabyte
_RATE = 3e-3


def worthwhile(budget: Budget, robots: int) -> bool:
    """Whether a run is long and wide enough to be pretrained."""
    least = _ROUNDS * _STEPS if budget.unit == "steps" else 0.5
    return robots >= _FEWEST_ROBOTS and budget.end - budget.start >= least


def pretrain(learner: Learner, motions: Motions, kind: str, robots: int) -> int:
    """Returns the steps that it took."""
    skill, cycle, character = skill_named(kind), motions.cycle, motions.character
    period, rollouts = round(cycle / TICK) if PHASE in skill.blocks else 1, []
    blank = deepcopy(learner.actor.mlp.state_dict())
    for _ in range(_ROUNDS):
        rollouts.append(learner.roll_out(max(_STEPS // robots, _FEWEST_TICKS)))
        learner.calibrate(rollouts[-1])
        if len(rollouts) == _ROUNDS and _falls(rollouts[-1]) > _HELP * _falls(rollouts[0]):
            # Some robots, such as those that rock on the edges of their soles, are far from linear.
            learner.actor.mlp.load_state_dict(blank)
            break
        layout, size = skill.layout(character), small_scale(character)
        _imitate(learner, Regulator(layout, period, rollouts, size))
    return sum(rollout.reward.size for rollout in rollouts)


def _falls(rollout: Rollout) -> int:
    """In its second half. At the start of the first rollout, nobody has yet had time to fall."""
    return int(rollout.fell[len(rollout.fell) // 2 :].sum())


def _imitate(learner: Learner, regulator: Regulator) -> None:
    if not regulator.samples:  # he falls at once, whatever is done
        return
    actor = learner.actor
    optimiser = torch.optim.Adam(actor.mlp.parameters(), fused=True)
    rates = np.linspace(_RATE, 0, _UPDATES, endpoint=False)
    for rate, (seen, wanted) in zip(rates, _batches(regulator), strict=False):
        optimiser.param_groups[0]["lr"] = float(rate)
        optimiser.zero_grad()
        action = actor.mlp(actor.obs_normalizer(learner.tensor(seen)))
        torch.nn.functional.smooth_l1_loss(action, learner.tensor(wanted)).backward()
        optimiser.step()


def _batches(regulator: Regulator) -> Iterator[tuple[Array, Array]]:
    """Random observations with the regulator's actions, without end."""
    while True:
        rows = torch.randint(regulator.samples, (_BATCHES_AT_A_TIME * _BATCH,))
        seen = regulator.observations(rows.numpy())
        parts = (np.split(each, _BATCHES_AT_A_TIME) for each in (seen, regulator(seen)))
        yield from zip(*parts, strict=True)
