"""Fitting the network to recordings, with checkpoints, and exporting it with its contract."""

import io
import math
import sys
import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from olaf_autonomy import contract
from olaf_autonomy.contract import LEVELS, SIGNAL, STICK_SCALE, Contract, Layout, Variant
from olaf_autonomy.examples import Batch, Examples
from olaf_autonomy.frames import FRAME, HORIZON
from olaf_autonomy.network import Network
from olaf_autonomy.recordings import Recording
from olaf_core.errors import OlafError
from olaf_core.files import back_up, kept_in, replace_file, write_atomic

BATCH = 128
LEARNING_RATE = 4e-3  # at its peak; it rises over `_WARM_UP` updates, and falls along a cosine

_WARM_UP = 100
_FORGETS = 0.3  # share of examples with no commands, so that it learns to heed the person
_COMMAND_NOISE = 0.02  # of full stick, since it will be fed its own imperfect commands
_CLASSIFIERS = 0.2  # the weight of their losses
_REPORT_EVERY = 15.0  # s, between two lines of progress and two checkpoints


@dataclass(frozen=True)
class Settings:
    updates: int
    variant: Variant = "whole"
    seed: int = 0
    device: str = "cpu"


def train(moods: dict[str, list[Recording]], settings: Settings, out: Path) -> None:
    """Write the model to `out`, going on from the checkpoint beside it if that has the same data.

    Ctrl-C loses only the updates since the last line of progress.
    """
    try:
        torch.zeros(1, device=settings.device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0][:200]
        raise OlafError(f"PyTorch cannot use the device '{settings.device}': {reason}") from None
    torch.manual_seed(settings.seed)
    examples = Examples(moods, settings.device)
    network = Network(len(examples.moods), len(examples.clips), settings.variant)
    network.to(settings.device)
    network.clip_weights, network.walk_weights = examples.class_weights()
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    run = f"{examples.digest} {settings.variant} {settings.seed} {Layout()}"
    checkpoint = out.with_suffix(".pt")
    done = first = _resume(checkpoint, run, network, optimiser)

    signal = torch.tensor(SIGNAL, dtype=torch.float32, device=settings.device)
    began = reported = time.monotonic()
    losses = []
    while done < settings.updates:
        torch.manual_seed(settings.seed << 32 | 2654435761 * (done + settings.seed) % 2**32)
        decay = (1 + math.cos(math.pi * done / settings.updates)) / 2
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min((done + 1) / _WARM_UP, decay)
        loss = _loss(network, examples.draw(BATCH), signal)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        losses.append(loss.detach())
        done += 1
        if (now := time.monotonic()) - reported > _REPORT_EVERY or done == settings.updates:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save(state | {"run": run, "done": done}, saved := io.BytesIO())
            write_atomic(checkpoint, saved.getvalue())
            left = (now - began) / (done - first) * (settings.updates - done) / 60
            mean = torch.stack(losses).mean()
            _say(f"update {done} of {settings.updates}: loss {mean:.4f}, {left:.1f} min left")
            reported, losses = now, []

    recordings = [each for of_mood in moods.values() for each in of_mood]
    minutes = [(each.scripted, len(each.take) * FRAME / 60) for each in recordings]
    model = _export(
        network.cpu(),
        variant=settings.variant,
        moods=examples.moods,
        clips=examples.clips,
        human_minutes=round(sum(length for scripted, length in minutes if not scripted), 1),
        scripted_minutes=round(sum(length for scripted, length in minutes if scripted), 1),
        updates=done,
        seed=settings.seed,
    )
    _say(f"wrote {out}{kept_in(replace_file(out, model))}")


def _loss(network: Network, batch: Batch, signal: Tensor) -> Tensor:
    """The network sees xₜ = √ᾱₜ x₀ + √(1 − ᾱₜ) ε, and predicts x₀, the clip and the mode."""
    device, clean = signal.device, batch.sticks * STICK_SCALE
    # Pure noise is drawn most often, since that pass decides the most.
    level = torch.randint(LEVELS + LEVELS // 2, (BATCH,), device=device).clamp(max=LEVELS - 1)
    kept = signal[level, None, None]
    noisy = kept.sqrt() * clean + (1 - kept).sqrt() * torch.randn_like(clean)
    commands = batch.commands + _COMMAND_NOISE * torch.randn_like(batch.commands)
    remembers = torch.rand(BATCH, 1, 1, device=device) > _FORGETS
    sticks, clip, walk = network(batch.person, commands, batch.mood, noisy, level, remembers)
    # The first frames count most, since only they are carried out.
    soon = torch.linspace(0, -3, HORIZON, device=device).softmax(0)
    classes = ((clip, batch.clip, network.clip_weights), (walk, batch.walk, network.walk_weights))
    entropy = sum(cross_entropy(z + weight.log(), label, weight) for z, label, weight in classes)
    return (sticks - clean).square().mean(dim=(0, 2)) @ soon + _CLASSIFIERS * entropy


def _resume(path: Path, run: str, network: Network, optimiser: torch.optim.Optimizer) -> int:
    """The number of updates that are done."""
    if not path.exists():
        return 0
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
        if state["run"] != run:
            _say(
                f"starting anew, as {path} had other recordings or settings{kept_in(back_up(path))}"
            )
            path.unlink()
            return 0
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
    except Exception:  # PyTorch's errors for a damaged file share no narrower base
        raise OlafError(f"{path}: not a readable checkpoint; remove it to start anew") from None
    _say(f"resuming after update {state['done']}")
    return int(state["done"])


def _export(network: Network, **facts: object) -> bytes:
    inputs = tuple(map(torch.from_numpy, contract.sample_inputs().values()))
    file: Any = io.BytesIO()
    # This exporter is far quicker than its successor, and warns that it has one.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            inputs,
            file,
            input_names=contract.INPUTS,
            output_names=contract.OUTPUTS,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    sample = network(*inputs)[0][0, 0].tolist()
    stored = Contract.model_validate(facts | {"layout": Layout(), "sample": sample})
    onnx.helper.set_model_props(model, {contract.METADATA_KEY: stored.model_dump_json()})
    return model.SerializeToString()


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
