"""Which gait the operator wants him to walk in."""

from olaf_core.character import Character
from olaf_core.errors import OlafError, unknown_name
from olaf_motion.style import gait_names
from olaf_policy.controllers import DEFAULT, law_named
from olaf_policy.gaits import trained_gaits, training_commands


class GaitChoice:
    def __init__(self, character: Character) -> None:
        self._character = character
        self.chosen = ""  # empty for the gait that he was started with
        self._started_with = ""
        self.trained: list[str] = []

    def load(self, law: str = DEFAULT) -> list[str]:
        """The gaits that `law` can walk. The first call reads policies: make it outside a tick."""
        if not self.trained:
            find = trained_gaits if law_named(law).trained else gait_names
            self.trained = list(find(self._character))
        return self.trained

    @property
    def names(self) -> list[str]:
        """Those with a policy. That of the first gait may be outside the character's folder."""
        return sorted({*self.load(), self._started_with} - {""})

    def hear(self, in_use: str) -> None:
        """The gait in `status`."""
        self._started_with = self._started_with or in_use

    def choose(self, name: str) -> None:
        """In any letter case. Raises `OlafError` for a gait that he cannot walk in."""
        known = {each.lower(): each for each in ("", *gait_names(self._character), *self.names)}
        if (found := known.get(name.strip().lower())) is None:
            raise OlafError(unknown_name("gait", name[:100], self.names))
        if found and found not in self.names:
            train, _ = training_commands(self._character, found, None)
            raise OlafError(f"no policy has learnt '{found}' as it is now; train one with: {train}")
        self.chosen = found if found in self.trained else ""

    def choose_next(self) -> None:
        now = self.chosen or self._started_with
        if names := self.names:
            self.choose(next((name for name in names if name > now), names[0]))
