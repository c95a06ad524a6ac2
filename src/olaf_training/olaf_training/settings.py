"""What a stage's schedule sets: the robots' surroundings, exploration, and PPO."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from olaf_core.documents import Section

Share = Annotated[float, Field(ge=0, le=1)]
Noise = Annotated[float, Field(ge=0, le=2)]  # the standard deviation of an action

MAX_SLOPE = 12.0  # degrees

_LIGHT_PUSH = 0.1  # m/s


class Settings(Section):
    """One point of a schedule. Between two points each value changes linearly."""

    at: float = Field(default=0, ge=0)  # steps into the stage
    min_push: float = Field(default=_LIGHT_PUSH, ge=0, le=5)  # m/s, for a robot of Olaf's size
    max_push: float = Field(default=0.35, ge=0, le=5)
    # The hardest push grows between those while robots fall less often than this in a minute.
    push_falls: float = Field(default=6.0, gt=0)
    push_rate: float = Field(default=1.0, ge=0, le=10)  # times the usual number of pushes
    unpushed_share: Share = 0.05  # of the robots
    probe_share: Share = 0.0  # of the robots, which act without noise and give the targets' figures
    rough_share: Share = 0.0  # of the pushed robots, which get a slope, a load, a rug or ice
    min_slope: float = Field(default=1.7, ge=0, le=MAX_SLOPE)  # degrees, of those slopes
    obstacle_share: Share = 0.0  # of the pushed robots, which meet a sill or a wall
    strain_share: Share = 0.0  # of the robots with a hot neck, which are told to hang their heads
    max_noise: Noise = Field(default=0.25, gt=0)
    min_leg_noise: Noise = 0.0  # catching a kick takes actions far from the usual ones
    min_neck_noise: Noise = 0.0  # and so does finding a cool pose for the neck
    epochs: float = Field(default=4, ge=1, le=20)  # over each rollout, rounded
    discount: float = Field(default=0.97, gt=0, lt=1)  # γ
    gae_lambda: Share = 0.9
    kl_scale: float = Field(default=1.0, gt=0, le=10)  # times the usual KL divergence of an update

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.min_push > max(self.max_push, _LIGHT_PUSH):
            raise ValueError(f"min_push {self.min_push:g} exceeds max_push {self.max_push:g}")
        if self.rough_share + self.obstacle_share > 1:
            raise ValueError("rough_share and obstacle_share add up to more than 1")
        if self.probe_share > min(self.unpushed_share, 0.5):
            raise ValueError(f"probe_share {self.probe_share:g} exceeds unpushed_share or a half")
        return self
