"""PPO from rsl_rl, driven one rollout at a time."""

from functools import partial
from typing import Any

import numpy as np
import torch
from rsl_rl.algorithms import PPO
from rsl_rl.models import MLPModel
from rsl_rl.storage import RolloutStorage
from tensordict import TensorDict

from olaf_core import Array
from olaf_training.ranks import Ranks
from olaf_training.rollout import Actor, Rollout, VecEnv
from olaf_training.rsl_internals import linear_layers, log_noise, normalisation
from olaf_training.soap import Soap

_HIDDEN = (256, 128)
_HORIZON = 16  # ticks
_MINI_BATCHES = 4
_REWARD_SCALE = 0.004  # puts values near a few units
_FIRST_NOISE = 0.22
_KL = (
    0.02,
    0.008,
)  # KL divergence between successive policies, at the start and at the end of a run
_CRITIC_RATE = 1e-3
_SCALES_FROM = 120_000  # steps; later changes to the scales of its inputs would upset the actor
_SQUASH = 2.0  # times the usual size of an advantage, beyond which it grows as a logarithm
_ENTROPY = 0.003
_ANNEAL_FROM = 0.7  # share of the run


class Learner:
    def __init__(
        self,
        environment: VecEnv,
        seed: int,
        soap: bool = False,
        device: str = "cpu",
        noise_scale: float = 1.0,
    ) -> None:
        """`noise_scale` multiplies the first exploration noise, and the settings' bounds on it."""
        self._noise_scale = noise_scale
        self.tensor = partial(torch.as_tensor, device=device)
        ranks = Ranks()
        shared = {"global_rank": ranks.rank, "world_size": ranks.count} if ranks.count > 1 else None
        torch.manual_seed(seed)
        self._environment = environment
        observation, actions = self._observation(environment.critic), environment.actions
        count = len(environment.critic)
        groups = {"actor": ["actor"], "critic": ["critic"]}
        first = _FIRST_NOISE * noise_scale
        noise = {"class_name": "GaussianDistribution", "init_std": first, "std_type": "log"}
        shape = {"hidden_dims": _HIDDEN, "obs_normalization": True}
        self.actor = MLPModel(
            observation, groups, "actor", actions, distribution_cfg=noise, **shape
        )
        with torch.no_grad():  # start on the reference itself
            self.actor.mlp[-1].weight *= 0.05
            self.actor.mlp[-1].bias.zero_()
        self.actor.obs_normalizer.until = _SCALES_FROM
        self._ppo = PPO(
            self.actor,
            MLPModel(observation, groups, "critic", 1, **shape),
            RolloutStorage("rl", count, _HORIZON, observation, [actions], device),
            num_mini_batches=_MINI_BATCHES,
            gamma=environment.settings.discount,
            entropy_coef=_ENTROPY,
            use_clipped_value_loss=False,
            multi_gpu_cfg=shared,
            device=device,
        )
        self._ppo.optimizer = _optimiser(self.actor, self._ppo.critic, soap)
        self.steps_per_iteration = _HORIZON * count * ranks.count

    def share(self) -> None:
        """Give every rank the networks of the first."""
        if self._ppo.is_multi_gpu:
            self._ppo.broadcast_parameters()

    def iterate(self, progress: float) -> dict[str, float]:
        """One rollout and update, `progress` of the way through the run. Returns mean figures."""
        ppo = self._ppo
        settings = self._environment.settings
        ppo.desired_kl = settings.kl_scale * float(np.interp(progress, (_ANNEAL_FROM, 1), _KL))
        ppo.gamma = settings.discount
        ppo.lam, ppo.num_learning_epochs = settings.gae_lambda, round(settings.epochs)
        noise, scale = log_noise(self.actor), self._noise_scale
        noise.clamp_(max=np.log(settings.max_noise * scale))
        if settings.min_leg_noise:
            noise[: self._environment.legs].clamp_(min=np.log(settings.min_leg_noise * scale))
        if settings.min_neck_noise:
            noise[self._environment.legs :].clamp_(min=np.log(settings.min_neck_noise * scale))
        with torch.no_grad():
            rollout = self.roll_out(_HORIZON)
            self._store(rollout)
            ppo.compute_returns(self._observation(rollout.critic[-1]))
            _balance(ppo.storage.advantages, *map(self.tensor, (rollout.pushed, rollout.counted)))
        losses, statistics = ppo.update()
        own = {f"ppo/{k.split('/')[-1]}": v for k, v in (losses | statistics).items()}
        return rollout.figures | own

    def roll_out(self, ticks: int) -> Rollout:
        (mean, divisor), layers = normalisation(self.actor), linear_layers(self.actor)
        copy = Actor(
            mean.numpy(force=True),
            divisor.numpy(force=True),
            [(each.weight.numpy(force=True).T, each.bias.numpy(force=True)) for each in layers],
            log_noise(self.actor).exp().numpy(force=True),
        )
        return self._environment.roll_out(copy, ticks)

    def calibrate(self, rollout: Rollout) -> None:
        """Fit the scales of the inputs, and the level of the values, to a rollout."""
        seen = self._observation(rollout.critic.reshape(-1, rollout.critic.shape[-1]))
        self.actor.update_normalization(seen)
        self._ppo.critic.update_normalization(seen)
        level = (
            rollout.reward.sum()
            / max(rollout.counted.sum(), 1)
            * _REWARD_SCALE
            / (1 - self._environment.settings.discount)
        )
        self._ppo.critic.mlp[-1].bias.data.fill_(level)

    def state(self) -> dict[str, Any]:
        return dict(self._ppo.save())

    def restore(self, state: dict[str, Any]) -> None:
        """Of the optimiser's settings, only the actor's rate comes from the checkpoint."""
        stored = state["optimizer_state_dict"]
        groups = self._ppo.optimizer.state_dict()["param_groups"]
        groups[0]["lr"] = stored["param_groups"][0]["lr"]
        # Adam and SOAP cannot use each other's moments.
        same = ("refresh" in groups[0]) == ("refresh" in stored["param_groups"][0])
        optimiser = {"state": stored["state"] if same else {}, "param_groups": groups}
        self._ppo.load(state | {"optimizer_state_dict": optimiser}, None, strict=True)

    def _store(self, rollout: Rollout) -> None:
        """Tell PPO of actions that were drawn elsewhere, as its `act` would have."""
        ppo, transition = self._ppo, self._ppo.transition
        for tick, action in enumerate(self.tensor(rollout.action)):
            observation = self._observation(rollout.critic[tick])
            ppo.act(observation)
            transition.actions = action
            transition.actions_log_prob = self.actor.get_output_log_prob(action)
            # A timed-out tick has no reward, so undo the discount on its bootstrapped value.
            extras = {"time_outs": self.tensor(rollout.timed_out[tick] / ppo.gamma).float()}
            reward = self.tensor(rollout.reward[tick] * _REWARD_SCALE).float()
            ended = self.tensor(rollout.fell[tick] | rollout.timed_out[tick])
            ppo.process_env_step(observation, reward, ended, extras)

    def _observation(self, critic: Array) -> TensorDict:
        seen = self.tensor(critic)
        tensors = {"actor": seen[:, : self._environment.actor.shape[1]], "critic": seen}
        return TensorDict(tensors, batch_size=[len(critic)])


def _optimiser(actor: MLPModel, critic: MLPModel, soap: bool) -> torch.optim.Optimizer:
    """PPO slows all learning to keep the actor's steps small, and the critic need not wait."""
    groups = [{"params": model.parameters()} for model in (actor, critic)]
    optimiser = Soap(groups) if soap else torch.optim.Adam(groups, fused=True)
    optimiser.register_step_pre_hook(lambda *_: optimiser.param_groups[1].update(lr=_CRITIC_RATE))
    return optimiser


def _balance(advantages: torch.Tensor, pushed: torch.Tensor, counted: torch.Tensor) -> None:
    """Squash the advantages by asinh, and standardise those of pushed and unpushed robots apart.

    A fall costs fifty times as much as a poor step, so a few falls would otherwise dominate.
    """
    advantages[~counted] = 0
    for group in (pushed & counted, ~pushed & counted):
        if group.sum() > 1:
            values = advantages[group] - advantages[group].median()
            values = torch.asinh(values / (_SQUASH * values.abs().median() + 1e-8))
            advantages[group] = (values - values.mean()) / (values.std() + 1e-8)
