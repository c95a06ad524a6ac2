"""A character's clips: the files of its `clips` folder, followed as they change, and the stock."""

from dataclasses import dataclass
from pathlib import Path

from olaf_animation.casting import Cast, Casting
from olaf_animation.channels import Channels
from olaf_animation.check import playable as playable
from olaf_animation.check import refuse
from olaf_animation.clip import Clip, Track
from olaf_animation.clip_file import read_clip
from olaf_animation.face import FaceRoles
from olaf_animation.whole_body import routine_of
from olaf_core.character import Character
from olaf_core.errors import OlafError, unknown_name
from olaf_motion.footwork.routine import Routine

FOLDER = "clips"
SUFFIXES = (".yaml", ".yml")
STOCK = Path(__file__).with_name("stock")  # clips for everyone who has none of the same name

_SHOWN = 80  # characters of an unknown name


@dataclass(frozen=True)
class _Entry:
    version: object  # changes when the file does
    track: Track | None = None
    problem: str = ""
    skipped: tuple[str, ...] = ()  # channels that he lacks


class Library:
    """One thread may `refresh` it while another reads it."""

    def __init__(self, character: Character) -> None:
        self._character = character
        self.folder = character.folder / FOLDER
        self.channels = Channels(character)
        self.casting = Casting(character, FaceRoles(character, self.channels))
        self._entries: dict[str, _Entry] = {}
        self._stock = sorted(STOCK.glob("*.yaml"))
        self._told: set[str] = set()
        self.refresh()

    @property
    def names(self) -> list[str]:
        """Of the clips that can be played."""
        return [name for name, entry in self._entries.items() if entry.track]

    @property
    def routines(self) -> dict[str, Routine]:
        """Of the whole-body clips among those."""
        tracks = {name: entry.track for name, entry in self._entries.items()}
        return {name: track.routine for name, track in tracks.items() if track and track.routine}

    @property
    def broken(self) -> dict[str, str]:
        """What is wrong with each of the others, by name."""
        return {name: entry.problem for name, entry in self._entries.items() if entry.problem}

    def take_notices(self) -> list[str]:
        """One line about the skipped channels that no earlier one named, if there are any."""
        new = {name: set(entry.skipped) - self._told for name, entry in self._entries.items()}
        channels = sorted(set().union(*new.values()))
        self._told.update(channels)
        clips = ", ".join(name for name, skipped in new.items() if skipped)
        return [f"he has no {', '.join(channels)}: skipped in {clips}"] if channels else []

    def fit(self, clip: Clip) -> Track:
        """The track of a clip from elsewhere, or an `OlafError` with all that is wrong with it."""
        return self._track(self.casting.cast(clip), clip.name)

    def track(self, name: str) -> Track:
        """The clip of this name, in any letter case, or an `OlafError` that says why not."""
        entry = self._entries.get(name.strip().lower())
        if entry is None or not (entry.track or entry.problem):
            raise OlafError(unknown_name("clip", name[:_SHOWN], self.names))
        if entry.track is None:
            raise OlafError(entry.problem)
        return entry.track

    def files(self) -> list[Path]:
        """Hidden files are left out, since editors and archives make them beside the real ones."""
        try:
            paths = sorted(self.folder.iterdir())
        except OSError:
            return []
        return [p for p in paths if p.suffix.lower() in SUFFIXES and not p.name.startswith(".")]

    def stock(self) -> list[Path]:
        """The stock clips that he plays."""
        hidden = {path.stem.lower() for path in self.files()}
        return [path for path in self._stock if path.stem in set(self.names) - hidden]

    def refresh(self) -> dict[str, str]:
        """Read the files that are new or have changed, and return the `broken` among them."""
        named: dict[str, list[Path]] = {}
        for path in self.files():
            named.setdefault(path.stem.lower(), []).append(path)
        named = {path.stem: [path] for path in self._stock} | named
        entries, problems = {}, {}
        for name, paths in sorted(named.items()):
            version, entry = [_version(path) for path in paths], self._entries.get(name)
            if entry is None or entry.version != version:
                try:
                    entry = self._load(version, paths)
                except OlafError as error:
                    entry = _Entry(version, problem=str(error))
                    problems[name] = entry.problem
            entries[name] = entry
        self._entries = entries
        return problems

    def _track(self, cast: Cast, source: object) -> Track:
        refuse(cast.problems, source)
        whole_body = cast.clip.whole_body
        routine = routine_of(cast.clip, self._character, source) if whole_body else None
        return Track(cast.clip, self.channels, routine)

    def _load(self, version: object, paths: list[Path]) -> _Entry:
        path, *others = paths
        if others:
            raise OlafError(f"{path}: {others[0].name} has the same name; rename one of them")
        if not path.is_file():  # reading a pipe would never end
            raise OlafError(f"{path}: not a file")
        try:
            cast = self.casting.cast(read_clip(path))
            if cast.problems and path in self._stock:
                return _Entry(version)  # he cannot make that move, which is nobody's mistake
            return _Entry(version, self._track(cast, path), skipped=tuple(cast.skipped))
        except OlafError:
            raise
        except Exception as error:  # YAML's tags can raise anything, and the others must still play
            raise OlafError(f"{path}: not readable as a clip: {error!r}") from None


def _version(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return path.name, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
