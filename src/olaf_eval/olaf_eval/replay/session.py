"""Feeds a recording to the stages, in the order in which its messages were published."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_eval.replay.comparison import Comparison
from olaf_eval.replay.policy_stage import PolicyStage
from olaf_eval.replay.stages import AnimationStage, Inboxes, ShowStage
from olaf_policy.controllers import DEFAULT
from olaf_recording.reader import Recording
from olaf_recording.topics import Entry
from olaf_ros.joints import BadMessage, read_targets
from olaf_ros.stamps import SECOND, stamp_of
from olaf_ros.ticks import Inbox, TickSequence

_READ_BY_STAMP = ("imu/data", "puppet", "permit", "odom", "policy_state")
_ANSWERS = ("animation_calls", "policy_command", "show_pose", "body/targets", "show/targets")
_TOPICS = ("body/states", *_READ_BY_STAMP, *_ANSWERS)
_DISORDER = 10_000  # messages, within which the file's order may differ from that of publication
_MOST_NOTES = 10
# Messages reach the recorder out of order, so a file may end between an answer and its inputs.
_RAGGED_END = 6  # messages: three ticks of the body's and the show's targets


class Replay:
    """The replayed animation drives the replayed policy and show, wherever its state is known."""

    def __init__(self, recording: Recording, character: Character, policies: Path | None) -> None:
        self._recording = recording
        self._names = {"body/targets": character.body.names, "show/targets": character.show.names}
        self._animation = AnimationStage(character)
        self._inboxes: Inboxes = defaultdict(Inbox)
        law = recording.run.get("controller") or DEFAULT
        self._policy = PolicyStage(character, policies, self._inboxes, law)
        self._show = ShowStage(character)
        self._sequence = TickSequence()
        self._origin: int | None = None  # ns, the first tick's stamp
        self._pose: Any = None  # as last replayed
        self._counted: dict[str, int] = {}  # each topic's last sequence number
        self._orphans: list[tuple[str, str]] = []  # topic and note, since the last body state
        self.comparisons = {topic: Comparison() for topic in self._names}
        self.ticks = self.animated = 0
        self.lost: Counter[str] = Counter()  # messages that never reached the recorder
        self.notes: list[str] = []

    def run(self) -> None:
        for entry in _as_published(self._recording.entries(_TOPICS)):
            message = self._recording.read(entry)
            first = self._count(entry)
            if entry.topic in self._names:
                self._compare(entry.topic, message, first)
            else:
                self._feed(entry.topic, message)
        if 0 < len(self._orphans) <= _RAGGED_END:
            self._note("the recording ends before the inputs of its last targets arrived")
        else:
            self._report_orphans()
        if "body/targets" in self._counted and "odom" not in self._counted:
            problem = "it has no odom, so no policy made its targets, as under ros2_control"
            raise OlafError(f"{self._recording.path}: {problem}")

    def _count(self, entry: Entry) -> bool:
        """Note any gap, and return whether this is the first message that its node ever sent."""
        last = self._counted.get(entry.topic)
        self._counted[entry.topic] = entry.sequence
        if last and entry.sequence > last + 1:
            self.lost[entry.topic] += entry.sequence - last - 1
        run = self._recording.run
        unnumbered_start = entry.sequence == 0 and bool(run) and not run.get("trimmed")
        return last is None and (entry.sequence == 1 or unnumbered_start)

    def _feed(self, topic: str, message: Any) -> None:
        if topic in _READ_BY_STAMP:
            self._inboxes[topic].put(message)
            if topic == "permit":
                self._policy.permit(message)
        elif topic == "animation_calls":
            for refusal in self._animation.journal.follow(message.data):
                self._note(f"the animation now refuses a request: {refusal}")
        elif topic == "policy_command":
            self._animate(message)
        elif topic == "show_pose":
            replayed = self._pose and stamp_of(self._pose.header) == stamp_of(message.header)
            self._show.pose(self._pose if replayed else message)
        elif tick := self._sequence.next(message):
            self._report_orphans()
            self._origin = tick.stamp if self._origin is None else self._origin
            self.ticks += not tick.repeated
            self._animation.tick(tick, self._inboxes)
            self._policy.tick(tick)

    def _animate(self, command: Any) -> None:
        stamp, answer = stamp_of(command.header), None
        try:
            answer = self._animation.answer(stamp)
        except BadMessage as error:
            self._note(f"the animation's tick {self._when(stamp)[0]} was not replayed: {error}")
        if answer:
            self.animated += not (self._pose and stamp_of(self._pose.header) == stamp)
            command, self._pose = answer
        self._inboxes["policy_command"].put(command)

    def _compare(self, topic: str, message: Any, first: bool) -> None:
        stamp, names = stamp_of(message.header), self._names[topic]
        comparison, when = self.comparisons[topic], self._when(stamp)
        if set(message.name) != set(names):
            odd = ", ".join(sorted(set(message.name) ^ set(names)))
            raise OlafError(
                f"{self._recording.path}: {topic} has other joints than the character ({odd}); "
                "give its own with --character DIR"
            )
        recorded = None
        try:
            recorded = read_targets(message, names)
            if topic == "body/targets":
                replayed = self._policy.answer(stamp, recorded, first)
            else:
                replayed = self._show.answer(stamp)
            if replayed is None:
                comparison.unknown_state += 1
            else:
                comparison.add(when, names, recorded, replayed)
        except BadMessage as error:
            note = f"{topic} of tick {when[0]} could not be replayed: {error}"
            if recorded is None:
                self._unusable(topic, note)
            else:
                self._orphans.append((topic, note))

    def _report_orphans(self) -> None:
        for topic, note in self._orphans:
            self._unusable(topic, note)
        self._orphans.clear()

    def _unusable(self, topic: str, note: str) -> None:
        self.comparisons[topic].unusable += 1
        self._note(note)

    def _when(self, stamp: int) -> tuple[int, float]:
        seconds = 0.0 if self._origin is None else (stamp - self._origin) / SECOND
        return round(seconds / TICK), seconds

    def _note(self, note: str) -> None:
        if len(self.notes) < _MOST_NOTES and note not in self.notes:
            self.notes.append(note)


def _as_published(entries: Iterable[Entry]) -> Iterator[Entry]:
    heap: list[tuple[int, int, Entry]] = []
    for count, entry in enumerate(entries):
        heapq.heappush(heap, (entry.published, count, entry))
        if len(heap) > _DISORDER:
            yield heapq.heappop(heap)[2]
    yield from (entry for _, _, entry in sorted(heap))
