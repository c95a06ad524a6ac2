"""The control laws: each folder here, and each entry point of the group `olaf.controllers`."""

from functools import cache

from olaf_core.additions import find_additions
from olaf_core.errors import OlafError, unknown_name
from olaf_policy.controllers.law import ControlLaw, Setup

__all__ = ["DEFAULT", "ControlLaw", "Setup", "law_named"]

DEFAULT = "learned"


@cache
def law_named(name: str) -> type[ControlLaw]:
    found = find_additions(__name__, "LAW", "olaf.controllers")
    if name not in found:
        raise OlafError(unknown_name("controller", name, found))
    law: type[ControlLaw] = found[name].load()
    return law
