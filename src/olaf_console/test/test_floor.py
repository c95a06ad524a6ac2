import math
from types import SimpleNamespace

import numpy as np
import pytest
from geometry_msgs.msg import Point, Pose, Quaternion

from olaf_console.floor import Floor
from olaf_console.route_saving import save_route
from olaf_core.documents import read_document
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_stage.script import Script
from olaf_teleop.route import Route

LEFT = math.pi / 2
MARK, PATH = Route([1.0, -0.5], 1.5), Route([[0.5, 0], [1, 0.25], [1, 1]])


@pytest.fixture
def floor():
    """He is really at (1, 2) and faces y. By his odometry he is at (5, 0) and faces x."""
    floor = Floor()
    floor.locate(np.array([1, 2, LEFT]), np.array([5.0, 0, 0]))
    return floor


@pytest.mark.parametrize(("frame", "place"), [("odom", (6, 1)), ("base_link", (1, 1))])
def test_a_click_is_carried_from_the_true_world_into_his_own_frames(floor, frame, place):
    route = floor.measured_in(frame, Route([0, 3], LEFT))  # 1 m ahead and 1 m to his left
    assert route.points[0] == pytest.approx(place) and route.heading == pytest.approx(0)


@pytest.mark.parametrize(
    ("frame", "head"), [("world", (0, 3, 1.5)), ("odom", (6, 1, 1.5)), ("base_link", (1, 1, 1.2))]
)
def test_a_visitor_is_drawn_in_one_place_from_any_frame(floor, frame, head):
    heads = [
        Pose(position=Point(x=float(x), y=float(y), z=z), orientation=Quaternion())
        for x, y, z in (head, (math.nan, 0, 1.0), (0, 0, math.inf))
    ]
    ((x, y, _, height),) = floor.visitors(frame, heads, 0.3)
    assert (x, y, height) == pytest.approx((0, 3, 1.5))
    assert floor.visitors("map", heads, 0.3) == []


def test_routes_are_saved_into_a_new_show_and_then_after_its_last_cue(tmp_path):
    for route in (MARK, PATH):
        save_route(SimpleNamespace(folder=tmp_path), "Act one.yaml", route)
    cues = read_document(tmp_path / "shows/Act_one.yaml", Script).cues
    assert [cue.route for cue in cues] == [MARK, PATH]
    assert all(cue.frame == "base_link" and cue.at is None for cue in cues)


def test_a_show_keeps_its_comments_its_line_ends_and_a_backup(tmp_path):
    old = (OLAF / "shows/snowflake.yaml").read_bytes().replace(b"\n", b"\r\n")
    (file := tmp_path / "shows/Snowflake.YML").parent.mkdir()
    file.write_bytes(old)
    save_route(SimpleNamespace(folder=tmp_path), "snowflake", PATH)
    assert file.read_bytes().startswith(old)
    assert read_document(file, Script).cues[-1].route == PATH
    assert [each.read_bytes() for each in (tmp_path / "shows/backups").iterdir()] == [old]


def test_a_bad_name_a_broken_show_and_an_installed_character_are_left_alone(tmp_path):
    (broken := tmp_path / "shows/broken.yaml").parent.mkdir()
    broken.write_text("cues: [")
    cases = [(tmp_path, name) for name in ("../up", "", "a" * 41, "broken")] + [(OLAF, "new")]
    for folder, name in cases:
        with pytest.raises(OlafError):
            save_route(SimpleNamespace(folder=folder), name, MARK)
    assert list(tmp_path.rglob("*.*")) == [broken] and broken.read_text() == "cues: ["
