"""Which walking policy goes with which of a character's gaits."""

import shlex
from contextlib import suppress
from pathlib import Path

from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_motion.style import gait_names as gait_names
from olaf_motion.style import style_path
from olaf_policy.fitness import objections, print_left_out, print_warnings, to_policies
from olaf_policy.policy import Policy, UnusablePolicy, find_policy, load_policies, policy_path


def choose_gait(
    character: Character, gait: str, policies: Path | None = None
) -> tuple[Character, Path | None]:
    """What `--gait` and `--policies` mean together. A gait's own policy is in `policies/NAME`."""
    if not gait:
        return character, policies
    own = character.folder / "policies" / gait
    character = character.with_gait(gait)
    if policies is None and policy_path(character, "walk", own).exists():
        policies = own
    return character, policies


def gait_policies(character: Character, folder: Path | None = None) -> dict[str, Policy]:
    """The gaits that he can change to, each with its walking policy.

    That is the first to fit of `NAME/walk.onnx` and `walk.onnx`, in `folder` and then among the
    character's own. One that would keep a real robot unarmed is left out.
    """
    found, folders = {}, [each for each in (folder, character.folder / "policies") if each]
    for name in gait_names(character):
        paths = (each / sub / "walk.onnx" for each in folders for sub in (name, ""))
        for path in filter(Path.exists, paths):
            with suppress(OlafError):
                walker = character.with_gait(name)
                policy = Policy(path, walker, "walk")
                if not any(to_policies(walker, {"walk": policy})):
                    found[name] = policy
                    break
    return found


def trained_gaits(character: Character, folder: Path | None = None) -> list[str]:
    """The one that he was started with, and those that he can change to."""
    return sorted({style_path(character).stem, *gait_policies(character, folder)})


def check_policies(character: Character, policies: Path | None = None) -> None:
    """Refuse policies that do not load, and warn of whatever would keep a real robot unarmed."""
    try:
        print_warnings(
            objections(character, load_policies(character, policies, left_out=print_left_out))
        )
    except UnusablePolicy as error:
        if error.field != "gait_hash":
            raise
        if character.file.skates:
            train = shlex.join(["olaf", "train", "all", "--character", str(character.folder)])
            raise OlafError(
                f"the policy for skating does not fit {character.name}, whose `skates` have "
                f"changed since. Train him anew with: {train} --out DIR"
            ) from None
        path = find_policy(character, "walk", policies)
        gait = style_path(character).stem
        learnt = [name for name in gait_names(character) if fits(path, character, name)]
        other = f"It learnt '{learnt[0]}', so use --gait {learnt[0]}, or f" if learnt else "F"
        train, _ = training_commands(character, gait, path)
        raise OlafError(
            f"{path} does not fit {character.name}: gait_hash is not that of the gait '{gait}'. "
            f"{other}ine-tune it with: {train}"
        ) from None


def fits(policy: Path, character: Character, gait: str) -> bool:
    """Whether this walking policy would load with that gait's file as it is now."""
    try:
        Policy(policy, character.with_gait(gait), "walk")
    except OlafError:
        return False
    return True


def training_commands(character: Character, gait: str, source: Path | None) -> tuple[str, str]:
    """The command that teaches a gait, from the policy `source` if any, and the one to run it."""
    own = character.folder.resolve() == OLAF.resolve()
    which = [*([] if own else ["--character", str(character.folder)]), "--gait", gait]
    start = ["--from", str(source)] if source else []
    out, number = Path("runs", gait), 1
    while out.exists():  # training never overwrites
        number += 1
        out = out.with_name(f"{gait}-{number}")
    return (
        shlex.join(["olaf", "train", "walk", *which, *start, "--out", str(out)]),
        shlex.join(["olaf", "sim", *which, "--policies", str(out)]),
    )
