"""One recorded lockstep run, as other tools read it and as `olaf replay` repeats it."""

import json
from collections import Counter
from itertools import groupby

import pytest
from geometry_msgs.msg import Point, PointStamped
from rclpy.action import ActionClient
from rclpy.serialization import deserialize_message, serialize_message
from rosbags.highlevel import AnyReader
from std_msgs.msg import Header, String

from olaf_cli.main import main
from olaf_description import OLAF
from olaf_msgs.action import PlayAnimation
from olaf_recording.bag import Bag
from olaf_recording.reader import TYPES, Recording
from olaf_recording.topics import ALWAYS, ON_REQUEST
from olaf_ros.cdr import stamp_in
from olaf_ros.schemas import message_class

TICK = 20_000_000  # ns


@pytest.fixture(scope="module")
def run(simulate, tmp_path_factory):
    """He looks at a point, waves and changes gait as he walks, is stopped, and is stood up."""
    folder = tmp_path_factory.mktemp("recorded")
    options = "--record", str(folder / "run.mcap"), "--flights", str(folder / "flights")
    with simulate("--lockstep", "--namespace", "olaf", *options) as simulation:
        yield simulation, folder


@pytest.fixture
def folder(run, request):
    simulation, folder = run
    if simulation.process.poll() is None:
        try:
            perform(request.getfixturevalue("operate")(simulation, "/olaf"), folder)
        finally:
            simulation.end()
    return folder


def perform(robot, folder):
    assert robot.becomes("standing")
    probe = robot.probe
    look_at = probe.node.create_publisher(PointStamped, "look_at", 1)
    gait = probe.node.create_publisher(String, "gait", 1)
    clips = ActionClient(probe.node, PlayAnimation, "play_animation")
    robot.wait(lambda: look_at.get_subscription_count() == 2 and clips.server_is_ready())
    robot.wait(lambda: gait.get_subscription_count() == 2)
    look_at.publish(PointStamped(header=Header(frame_id="odom"), point=Point(x=2.0, y=1.0, z=1.0)))
    assert robot.becomes("walking", each_tick=robot.holding(forward=0.3))
    clips.send_goal_async(PlayAnimation.Goal(name="wave"))
    robot.spend(0.5, robot.holding(forward=0.3))
    gait.publish(String(data="sneaky"))
    assert robot.reaches(lambda: robot.status.gait == "sneaky", 10, robot.holding(forward=0.3))
    robot.spend(1.0, robot.holding(forward=0.3))
    assert robot.call("estop").success
    robot.wait(lambda: list(folder.glob("flights/*.mcap")))
    assert robot.call("sim/reset").success
    robot.spend(0.6)
    clips.destroy()


def replay(capsys, *arguments):
    status = main(["replay", *map(str, arguments), "--json"])
    return status, json.loads(capsys.readouterr().out)


def edited(source, path, edit):
    """A copy in which `edit(tick, entry)` has given each entry, or None to leave it out."""
    recording, tick, origin = Recording(source), 0, None
    with path.open("wb") as file:
        bag = Bag(file, ALWAYS + ON_REQUEST, recording.run)
        # An answer may reach the recorder before the state that it answers.
        for entry in sorted(recording.entries(TYPES), key=lambda entry: entry.published):
            if entry.topic == "body/states":
                origin = origin or stamp_in(entry.data)
                tick = (stamp_in(entry.data) - origin) // TICK
            bag.add(filter(None, [edit(tick, entry)]))
        bag.finish()
    return path


def messages(path, topic):
    kind = message_class(TYPES[topic])
    return [deserialize_message(each.data, kind) for each in Recording(path).entries([topic])]


def tick_of(path, stamp):
    return (stamp - stamp_in(next(Recording(path).entries(["body/states"])).data)) // TICK


def call_tick(path, name):
    journals = [json.loads(message.data) for message in messages(path, "animation_calls")]
    return next(tick_of(path, j["stamp"]) for j in journals if name in [c[0] for c in j["calls"]])


def test_a_lockstep_recording_gives_the_same_targets(folder, capsys):
    path = folder / "run.mcap"
    assert "wave" in [state.playing for state in messages(path, "animation_state")]
    assert call_tick(path, "look_at") < call_tick(path, "play")
    assert sum(state.walking for state in messages(path, "policy_state")) > 50
    gaits = (status.gait for status in messages(path, "status") if status.gait)
    assert [gait for gait, _ in groupby(gaits)] == ["heel_toe", "sneaky", "heel_toe"]
    status, report = replay(capsys, path)
    assert (status, report["same"], report["complete"]) == (0, True, True), report
    assert report["animation_ticks"] >= report["ticks"] - 2 > 100
    for topic, result in report["targets"].items():
        assert result["compared"] == len(messages(path, topic))
        assert result["max_difference"] <= 1e-6
    assert not (report["notes"] or report["changed_files"] or report["lost_messages"])


def test_another_policy_differs_from_the_first_tick_of_walking(folder, capsys, tmp_path):
    states = messages(folder / "run.mcap", "policy_state")
    began = stamp_in(serialize_message(next(state for state in states if state.walking)))
    tick = tick_of(folder / "run.mcap", began)
    path = edited(folder / "run.mcap", tmp_path / "a.mcap", lambda t, e: t < tick + 10 and e)
    status, report = replay(capsys, path, "--policies", OLAF / "policies" / "no_impact")
    body, show = report["targets"].values()
    assert (status, report["changed_files"]) == (1, ["policies/walk.onnx"])
    assert body["first"]["tick"] == tick and body["first"]["joint"] in body["joints"]
    assert show["compared"] and not show["different"]


def test_changed_inputs_are_reported_with_their_tick_and_joint(folder, capsys, tmp_path):
    looked = call_tick(folder / "run.mcap", "look_at")

    def edit(tick, entry):
        if entry.topic == "animation_calls":
            return entry._replace(data=entry.data.replace(b"[2.0, 1.0,", b"[2.0, 0.0,"))
        if entry.topic == "body/states" and tick == looked - 1:
            states = deserialize_message(entry.data, message_class(TYPES[entry.topic]))
            states.position[3] += 0.001
            return entry._replace(data=serialize_message(states))
        return tick < looked + 10 and entry

    assert main(["replay", str(edited(folder / "run.mcap", tmp_path / "a.mcap", edit))]) == 1
    body, show = capsys.readouterr().out.split("show/targets:")
    assert f"first:   tick {looked - 1} (" in body
    assert f"first:   tick {looked} (" in show and "eye_yaw position: recorded" in show


def test_a_recording_that_begins_mid_run_says_what_it_cannot_check(folder, capsys, tmp_path):
    (flight,) = folder.glob("flights/flight-0001-*.mcap")
    assert Recording(flight).run["fault"] == messages(flight, "status")[-1].reason != ""
    played = call_tick(folder / "run.mcap", "play")
    path = edited(flight, tmp_path / "a.mcap", lambda tick, entry: tick > played + 5 and entry)
    assert main(["replay", str(path)]) == 0
    text = capsys.readouterr().out
    assert "body/targets: NOT CHECKED" in text and "are the same" in text
    # From the reset on, nothing depends on the past.
    path = edited(folder / "run.mcap", path, lambda tick, entry: tick > played + 5 and entry)
    status, report = replay(capsys, path)
    body = report["targets"]["body/targets"]
    assert status == 0 and body["unknown_state"] > 25 and body["compared"] > 25


def test_an_imu_reading_that_raced_its_tick_is_tried_both_ways(folder, capsys, tmp_path):
    states = Recording(folder / "run.mcap").entries(["body/states"])
    published = {stamp_in(entry.data): entry.published for entry in states}

    def edit(tick, entry):
        if entry.topic == "imu/data" and 2 < tick < 28:
            return entry._replace(published=published[stamp_in(entry.data)] + 1)
        return tick < 30 and entry

    status, report = replay(capsys, edited(folder / "run.mcap", tmp_path / "a.mcap", edit))
    assert status == 0 and report["targets"]["body/targets"]["compared"] > 28


def test_a_missing_input_does_not_pass_for_the_same(folder, capsys, tmp_path):
    def edit(tick, entry):
        return tick < 9 and (entry.topic, tick) != ("body/states", 5) and entry

    status, report = replay(capsys, edited(folder / "run.mcap", tmp_path / "a.mcap", edit))
    assert (status, report["lost_messages"]) == (1, {"body/states": 1})
    assert "body/targets of tick 5 could not be replayed" in " ".join(report["notes"])


@pytest.mark.parametrize(("last", "status"), [(8, 0), (20, 1)])
def test_only_the_very_end_may_lack_its_inputs(folder, capsys, tmp_path, last, status):
    def edit(tick, entry):
        return tick <= (7 if entry.topic == "body/states" else last) and entry

    found, report = replay(capsys, edited(folder / "run.mcap", tmp_path / "a.mcap", edit))
    assert found == status and report["targets"]["body/targets"]["compared"] >= 8
    assert ("ends before the inputs" in " ".join(report["notes"])) == (status == 0)


def test_rosbags_reads_every_topic_by_the_definitions_in_the_file(folder):
    counts, last = Counter(), {}
    with AnyReader([folder / "run.mcap"]) as reader:
        for connection, _, data in reader.messages():
            counts[connection.topic] += 1
            last[connection.topic] = connection.msgtype, data
        last = {topic: reader.deserialize(data, kind) for topic, (kind, data) in last.items()}
    assert {"/olaf/joint_states", "/olaf/cmd_vel", "/olaf/diagnostics"} <= counts.keys()
    ours = messages(folder / "run.mcap", "body/targets")
    assert counts["/olaf/body/targets"] == len(ours)
    assert list(last["/olaf/body/targets"].position) == list(ours[-1].position)
    assert last["/olaf/look_at"].point.x == 2.0
    assert "<robot" in last["/olaf/robot_description"].data


def test_a_second_run_will_not_overwrite_it(folder, capsys):
    before = (folder / "run.mcap").read_bytes()
    for command in (["sim"], ["robot", "--emulate"]):
        assert main([*command, "--record", str(folder / "run.mcap")]) == 2
        assert "never overwrites" in capsys.readouterr().err
    assert (folder / "run.mcap").read_bytes() == before
