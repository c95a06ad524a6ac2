"""The control laws: each folder here, and each entry point of the group `olaf.controllers`."""

from functools import cache
from pathlib import Path

from olaf_core.additions import find_additions
from olaf_core.character import Character
from olaf_core.errors import OlafError, unknown_name
from olaf_policy.controllers.law import ControlLaw, Setup
from olaf_policy.policy import Policy, load_policies

__all__ = ["DEFAULT", "ControlLaw", "Setup", "check_law", "law_named", "policies_under"]

DEFAULT = "learned"


@cache
def law_named(name: str) -> type[ControlLaw]:
    found = find_additions(__name__, "LAW", "olaf.controllers")
    if name not in found:
        raise OlafError(unknown_name("controller", name, found))
    law: type[ControlLaw] = found[name].load()
    return law


def check_law(name: str, policies: Path | None) -> type[ControlLaw]:
    """What `--controller` and `--policies` mean together."""
    law = law_named(name)
    if policies and not law.trained:
        raise OlafError(f"the controller '{name}' runs no policies, so leave out policies")
    return law


def policies_under(name: str, character: Character, folder: Path | None) -> dict[str, Policy]:
    """The policies that this control law would run."""
    return load_policies(character, folder) if law_named(name).trained else {}
