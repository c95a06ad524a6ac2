import pytest

from olaf_core.errors import OlafError
from olaf_msgs.msg import RobotStatus
from olaf_recording import flight
from olaf_recording.flight import MOST_FILES, FlightRecorder, default_folder
from olaf_recording.reader import Recording
from olaf_recording.topics import ALWAYS, Entry
from olaf_ros.cdr import Reader, stamp_in


@pytest.fixture
def recorder(tmp_path, make):
    return FlightRecorder(tmp_path / "flights", ALWAYS, make.RUN)


def test_it_saves_the_30_s_before_a_fault_with_the_mode_they_began_in(recorder, make):
    assert not recorder.add([make.status(0, "standing")])
    sizes = []
    for quarter in range(400):
        assert not recorder.add([make.states(quarter / 4), make.permit(quarter / 4)])
        sizes.append(recorder.size)
    assert sizes[-1] == sizes[200]
    # The recorder was held up, so that ten seconds after the fault come in the same batch.
    late = [each(100 + n / 4) for n in range(40) for each in (make.states, make.permit)]
    fault = recorder.add([make.status(100, "fault", "fell"), *late])
    saved = Recording(recorder.save(fault))
    assert saved.run["fault"] == "fell"
    stamps = [stamp_in(each.data) / 1e9 for each in saved.entries(["body/states"])]
    assert 69 < stamps[0] <= 70 and len(stamps) == (stamps[-1] - stamps[0]) * 4 + 1
    statuses = list(saved.entries(["status"]))
    assert [Reader(RobotStatus)(each.data).mode for each in statuses] == ["standing", "fault"]
    assert statuses[1].received - statuses[0].received < 31e9


def test_a_fault_counts_once_until_it_is_cleared(recorder, make):
    modes = ["fault", "fault", "off", "fault"]
    faults = [recorder.add([make.status(0, mode, "fell")]) for mode in modes]
    assert faults == ["fell", "", "", "fell"]


def test_a_dead_supervisor_is_a_fault_but_a_late_one_or_a_new_clock_is_not(recorder, make):
    assert not recorder.add([make.states(n / 4) for n in range(20)])
    assert not recorder.add([make.permit(5), make.states(5000), make.states(0)])
    faults = [recorder.add([make.states(n / 4)]) for n in range(20)]
    assert list(filter(None, faults)) == ["the supervisor is silent"]


def test_memory_is_bounded_when_no_tick_comes_and_junk_does(recorder, make):
    for _ in range(100):
        recorder.add(
            [Entry(0, 0, topic, 0, b"\7" * 400_000) for topic in ("status", "body/states")]
        )
    assert flight.MOST_BYTES - 10**6 < recorder.size <= flight.MOST_BYTES


def test_only_its_own_oldest_files_make_room_whatever_the_clock_says(recorder, make):
    recorder.folder.mkdir()
    old = [f"flight-{n:04}-20991231T000000Z.mcap" for n in range(9990, 9990 + MOST_FILES)]
    for name in [*old, "flight-0001-keep.mcap"]:
        (recorder.folder / name).touch()
    recorder.add([make.states(0)])
    new = recorder.save("fell").name
    assert new.startswith("flight-10010-")
    assert {path.name for path in recorder.folder.iterdir()} == {
        *old[1:],
        new,
        "flight-0001-keep.mcap",
    }


def test_a_folder_that_cannot_be_made_is_named(recorder, make):
    recorder.folder.touch()
    recorder.add([make.states(0)])
    with pytest.raises(OlafError, match="flights: cannot write there"):
        recorder.save("fell")


def test_the_folder_follows_the_xdg_rules(monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", "/state")
    assert str(default_folder()) == "/state/olaf/flights"
    monkeypatch.setenv("XDG_STATE_HOME", "relative")
    assert str(default_folder()) == "~/.local/state/olaf/flights"
