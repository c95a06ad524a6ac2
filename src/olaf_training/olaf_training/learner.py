"""PPO from rsl_rl, driven one rollout at a time."""

from collections import Counter
from typing import Any

import numpy as np
import torch
from rsl_rl.algorithms import PPO
from rsl_rl.models import MLPModel
from rsl_rl.storage import RolloutStorage
from tensordict import TensorDict

from olaf_training.environment import Environment

_HIDDEN = (256, 128)
_HORIZON = 24  # ticks
_GAMMA = 0.97
_REWARD_SCALE = 0.004  # puts values near a few units
_FIRST_NOISE = 0.22
_KL = (0.02, 0.008)  # step size between policies, at the start and at the end of a run
_ENTROPY = 0.003
_ANNEAL_FROM = 0.7  # share of the run


class Learner:
    def __init__(self, environment: Environment, seed: int) -> None:
        torch.manual_seed(seed)
        self._environment = environment
        observation, actions = self._observation(), len(environment.robot.joints)
        groups = {"actor": ["actor"], "critic": ["critic"]}
        noise = {"class_name": "GaussianDistribution", "init_std": _FIRST_NOISE, "std_type": "log"}
        shape = {"hidden_dims": _HIDDEN, "obs_normalization": True}
        self.actor = MLPModel(
            observation, groups, "actor", actions, distribution_cfg=noise, **shape
        )
        with torch.no_grad():  # start on the reference itself
            self.actor.mlp[-1].weight *= 0.05
            self.actor.mlp[-1].bias.zero_()
        self._ppo = PPO(
            self.actor,
            MLPModel(observation, groups, "critic", 1, **shape),
            RolloutStorage("rl", environment.robot.count, _HORIZON, observation, [actions], "cpu"),
            num_mini_batches=6,
            gamma=_GAMMA,
            entropy_coef=_ENTROPY,
            use_clipped_value_loss=False,
        )
        self.steps_per_iteration = _HORIZON * environment.robot.count

    def iterate(self, progress: float) -> dict[str, float]:
        """One rollout and update, `progress` of the way through the run. Returns mean figures."""
        ppo, sums = self._ppo, Counter[str]()
        ppo.desired_kl = float(np.interp(progress, (_ANNEAL_FROM, 1), _KL))
        lesson = self._environment.lesson
        ppo.lam, ppo.num_learning_epochs = lesson.trace_decay, round(lesson.epochs)
        noise = self.actor.distribution.log_std_param.data
        noise.clamp_(max=np.log(lesson.noise_ceiling))
        if lesson.neck_noise:
            noise[self._environment.legs :].clamp_(min=np.log(lesson.neck_noise))
        observation = self._observation()
        with torch.no_grad():
            for _ in range(_HORIZON):
                step = self._environment.step(ppo.act(observation).numpy().astype(float))
                observation = self._observation()
                # A timed-out tick has no reward, so undo the discount on its bootstrapped value.
                extras = {"time_outs": torch.from_numpy(step.timed_out / _GAMMA).float()}
                reward = torch.from_numpy(step.reward * _REWARD_SCALE).float()
                ppo.process_env_step(
                    observation, reward, torch.from_numpy(step.fell | step.timed_out), extras
                )
                sums.update(step.figures)
            ppo.compute_returns(observation)
            self._balance(ppo.storage.advantages)
        losses, statistics = ppo.update()
        figures = {name: total / _HORIZON for name, total in sums.items()}
        return figures | {f"ppo/{k.split('/')[-1]}": v for k, v in (losses | statistics).items()}

    def state(self) -> dict[str, Any]:
        return dict(self._ppo.save())

    def restore(self, state: dict[str, Any]) -> None:
        self._ppo.load(state, None, strict=True)

    def _balance(self, advantages: torch.Tensor) -> None:
        """Give calm robots an equal say: a fall costs fifty times as much as a loud step."""
        pushed = torch.from_numpy(self._environment.pushed)
        for group in (pushed, ~pushed):
            if group.any():
                values = advantages[:, group]
                advantages[:, group] = (values - values.mean()) / (values.std() + 1e-8)

    def _observation(self) -> TensorDict:
        arrays = {"actor": self._environment.actor, "critic": self._environment.critic}
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        return TensorDict(tensors, batch_size=[self._environment.robot.count])
