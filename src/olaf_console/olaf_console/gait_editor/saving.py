"""What a user should know before a gait is saved, and after."""

from pathlib import Path

from olaf_console.gait_editor.findings import Finding
from olaf_console.gait_editor.gait_file import GaitFile
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.files import BACKUPS
from olaf_motion.style import Style, load_style
from olaf_policy.gaits import fits, training_commands
from olaf_policy.policy import policy_path


def concerns(file: GaitFile, name: str, style: Style, findings: list[Finding]) -> list[str]:
    """Reasons to think twice before `style` is saved under `name`. Raises if it cannot be."""
    file.require_writable(style, name)
    path, found = file.path_for(name), []
    kept = f"A copy will be kept in {path.parent.name}/{BACKUPS}."
    if path != file.path and path.exists():
        found.append(f"There is already a gait named {name}. {kept}")
    if path == file.path and file.changed_on_disk:
        found.append(f"Something else has changed {path.name} since it was opened. {kept}")
    if stale := _stale_policies(file.character, name, style):
        names = ", ".join(str(each.relative_to(file.character.folder)) for each in stale)
        found.append(
            f"This makes {names} stale: it learnt {name} as it is now, and will be refused until"
            " it is fine-tuned. Saving under a new name keeps both."
        )
    if limits := [each for each in findings if each.is_limit]:
        more = f" (and {len(limits) - 1} more)" if len(limits) > 1 else ""
        found.append(f"At some velocity it is beyond a limit{more}: {limits[0].text}.")
    return found


def starting_policy(file: GaitFile) -> Path | None:
    """The policy that a gait made from this one is best fine-tuned from."""
    known = _walking_policies(file.character)
    return next(
        iter([each for each in known if fits(each, file.character, file.name)] + known), None
    )


def next_steps(file: GaitFile, source: Path | None) -> tuple[str, tuple[str, ...]]:
    """A sentence on the saved gait's policy, and the commands that it introduces."""
    character, name = file.character, file.name
    for policy in _walking_policies(character):
        if fits(policy, character, name):
            return f"{policy.relative_to(character.folder)} has learnt this gait.", ()
    verb = "Fine-tune one" if source else "Train one"
    sentence = f"No policy of the character has learnt it. {verb}, and watch it walk:"
    return sentence, training_commands(character, name, source)


def _stale_policies(character: Character, name: str, style: Style) -> list[Path]:
    try:
        if load_style(character.with_gait(name)).contents() == style.contents():
            return []
    except OlafError:  # no such gait, or one that no policy could load
        return []
    return [policy for policy in _walking_policies(character) if fits(policy, character, name)]


def _walking_policies(character: Character) -> list[Path]:
    """The character's own comes first."""
    own = policy_path(character, "walk")
    return [*own.parent.glob(own.name), *sorted(own.parent.glob(f"*/{own.name}"))]
