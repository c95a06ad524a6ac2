"""The values that `olaf import` had to guess, and that the builder has not yet confirmed."""

import re

from olaf_core.character import CHARACTER_FILE, Character
from olaf_core.documents import MAX_BYTES
from olaf_core.files import read_text

_COMMENT = re.compile(
    r"^# Not in the model, and so only placeholders here:\n((?:# [- ] .*\n)*)", re.M
)


def placeholders_of(character: Character) -> tuple[str, ...]:
    """The file's `placeholders`, a sentence each.

    Release 0.1 had no such key, and listed them in a comment. Where that is gone too, an import
    still shows by its names for the actuators, with its constants for backlash or cooling.
    """
    file = character.file
    if file.placeholders is not None:
        return file.placeholders
    comment = _COMMENT.search(read_text(character.folder / CHARACTER_FILE, MAX_BYTES))
    if comment and comment[1]:
        return tuple(comment[1].replace("\n#   ", " ").replace("# - ", "").splitlines())
    untouched = [
        name
        for name, actuator in file.actuators.items()
        if re.fullmatch(r"motor_\d+", name)
        and name in file.thermal
        and (actuator.backlash == (0, 0.005) or file.thermal[name].cooling == 0.005)
    ]
    return (f"The backlash or the heating of {', '.join(untouched)}.",) if untouched else ()
