"""The checks that every bus driver must pass, on its own emulator. `olaf conform` runs them.

In pytest:

    @pytest.mark.parametrize("name", CHECKS)
    def test_conformance(name):
        check("my-protocol", name)
"""

from olaf_core.errors import OlafError, unknown_name
from olaf_hardware.conformance import endings, faults, following, starting
from olaf_hardware.conformance.witness import Breach, Check
from olaf_hardware.protocol import load_protocol

__all__ = ["CHECKS", "Breach", "check"]

CHECKS: dict[str, Check] = {
    each.__name__: each
    for module in (starting, following, faults, endings)
    for each in module.CHECKS
}


def check(protocol: str, name: str) -> None:
    """Raises a `Breach`, which is an `AssertionError`, if the driver fails it or raises."""
    if name not in CHECKS:
        raise OlafError(unknown_name("check", name, CHECKS))
    loaded = load_protocol(protocol)
    try:
        CHECKS[name](loaded)
    except Breach:
        raise
    except Exception as error:
        raise Breach(f"{type(error).__name__}: {error}") from error
