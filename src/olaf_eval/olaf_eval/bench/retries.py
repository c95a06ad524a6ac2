"""Repeating a measurement that a busy computer spoilt, and counting how often."""

from collections.abc import Callable
from typing import TypeVar

from olaf_core.errors import OlafError

ATTEMPTS = 8

Result = TypeVar("Result")


def retry(measure: Callable[[], Result], failures: list[str]) -> Result:
    """Call `measure` until it raises no `OlafError`, adding each error's text to `failures`.

    A busy computer can starve the emulator, and the driver then rightly damps the motors.
    """
    for _ in range(ATTEMPTS):
        try:
            return measure()
        except OlafError as error:
            failures.append(str(error))
    raise OlafError(f"{ATTEMPTS} attempts failed, so the computer may be too busy: {failures[-1]}")
