import numpy as np
import pytest

from olaf_core import GRAVITY
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.signals import Targets
from olaf_description import OLAF
from olaf_motion.standing import neutral_pose
from olaf_sim.robot import SimulatedRobot
from olaf_sim.scenes import load_scene, shipped_scenes
from olaf_sim.scenes.schema import Scene

CHARACTER = load_character(OLAF)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (path := tmp_path / "my scene.yaml").write_text(f"format: 1\n{text}")
        return load_scene(str(path), CHARACTER)

    return read


def standing(scene, ticks, push=0.0):
    robot = SimulatedRobot(CHARACTER, timestep=0.004, scene=scene)
    robot.reset(neutral_pose(CHARACTER))
    robot.push(np.array([push, 0, 0]))
    hold = Targets(robot.position, 3 * robot.joints.kp[None], robot.joints.kd[None])
    for _ in range(ticks):
        robot.step(hold)
    return robot


@pytest.mark.parametrize("name", ["stage", "room"])
def test_he_stands_in_each_shipped_scene_and_its_json_is_the_same_scene(name):
    scene = load_scene(name, CHARACTER)
    assert scene == load_scene(str(shipped_scenes()[name]), CHARACTER)
    assert Scene.model_validate_json(scene.model_dump_json()) == scene
    robot = standing(scene, 10)
    assert robot.engine.feet_down.all() and robot.engine.friction == scene.floor.friction


def test_he_starts_on_what_lies_under_him_with_its_own_softness(read):
    box, rug = "boxes: [{at: [0, 0], size: [2, 2, 0.2]}]", "rugs: [{at: [0, 0], size: [1, 1]}]"
    on_box, on_rug = (standing(read(text), 20).engine for text in (box, rug))
    assert on_box.ground_height == pytest.approx(0.2) and on_box.feet_down.all()
    assert on_rug.ground_height == pytest.approx(0.006) and on_rug.feet_down.all()
    assert -0.003 < on_rug.corner_heights.mean() < 3 * on_box.corner_heights.mean() < 0


def test_a_wall_is_drawn_where_it_stops_him(read):
    scene = read(
        "floor: {friction: 0.05, slope_deg: 10, uphill_deg: 180}\n"
        "walls: [{start: [0.45, -1], end: [0.45, 3]}]\nload: {mass: 1.5, at: [0, 0, 0.1]}"
    )
    wall, load = scene.shapes()
    assert (wall.position, wall.yaw, wall.size) == ((0.45, 1, 0.6), np.pi / 2, (4, 0.1, 1.2))
    assert (load.frame, load.position) == ("base_link", (0, 0, 0.1))
    robot = standing(scene, 45)
    assert robot.engine.gravity[0, 0] == pytest.approx(GRAVITY * np.sin(np.radians(10)))
    assert robot.surroundings.load == 1.5
    assert robot.torso().position[0, 0] == pytest.approx(0.4 - 0.16, abs=0.03)  # the skirt's radius


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("floor: {slope: 3}", "floor: unknown key 'slope'.*slope_deg"),
        ("floor: {slope_deg: 45}", "floor.slope_deg: .* 30, found 45"),
        ("floor: {friction: .nan}", "floor.friction: .*finite"),
        ("load: {mass: -1}", "load.mass: .*found -1"),
        ("sills: [{start: [1, 0], end: [1, 1], height: 20}]", "sills.0.height: .* 0.1, found 20"),
        ("walls: [{start: [1, 0], end: [1, 0]}]", "walls.0: start and end must be"),
        ("walls: [{start: [0.2, -1], end: [0.2, 1]}]", "walls.0: is 0.15 m from the origin"),
        ("boxes: [{at: [0, 0], size: [0.2, 0.2, 0.1]}]", "boxes.0: is 0.00 m from the origin"),
        ("boxes: [{at: [1, 1], size: [1, 1]}]", "boxes.0.size.2: is missing"),
        (f"rugs: [{'{at: [2, 2], size: [1, 1]}, ' * 33}]", "rugs: has 33 entries.* limit is 32"),
    ],
)
def test_a_bad_scene_is_refused_by_key_and_value(read, text, message):
    with pytest.raises(OlafError, match=f"my scene.yaml: {message}"):
        read(text)


def test_an_unknown_name_lists_the_scenes():
    with pytest.raises(OlafError, match=r"unknown scene 'attic'.*room, stage"):
        load_scene("attic", CHARACTER)
