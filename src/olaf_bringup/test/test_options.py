from pathlib import Path

import pytest

from olaf_bringup.graph import robot_graph, sim_graph
from olaf_bringup.options import HardwareOptions, SimOptions
from olaf_core.errors import OlafError
from olaf_description import OLAF


def test_launch_arguments_are_typed_and_empty_ones_keep_their_default():
    options = SimOptions.parse({"headless": "true", "duration": "3", "policies": "x", "port": ""})
    assert options == SimOptions(headless=True, duration=3.0, policies=Path("x"))


def test_a_bad_launch_argument_is_named():
    with pytest.raises(OlafError, match=r"discovery:=world: .*'localhost' or 'subnet'"):
        SimOptions.parse({"discovery": "world"})


@pytest.mark.parametrize("kind", [SimOptions, HardwareOptions])
def test_the_launch_file_has_the_same_defaults_as_the_command(kind):
    defaults = {name: default for name, (default, _) in kind.launch_arguments().items()}
    assert defaults.keys() == vars(kind()).keys()
    assert kind.parse(defaults) == kind()


def test_a_scene_is_checked_first_and_reaches_only_the_simulator(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hall.yaml").write_text("format: 1\nfloor: {friction: 9}")
    options = SimOptions.parse({"scene": "hall.yaml"})
    told = {
        n.name: n.parameters["scene"] for n in sim_graph(options).nodes if "scene" in n.parameters
    }
    assert told == {"simulator": str(tmp_path / "hall.yaml")}
    with pytest.raises(OlafError, match=r"hall.yaml: floor.friction: .*found 9"):
        options.check()
    with pytest.raises(OlafError, match="scene applies only to `olaf sim`"):
        HardwareOptions(scene="room", emulate=True).check()


def test_a_gait_reaches_the_policy_and_the_recorder_of_both_graphs():
    simulated, emulated = (
        SimOptions(gait="flat_feet"),
        HardwareOptions(gait="flat_feet", emulate=True),
    )
    for graph in (sim_graph(simulated), robot_graph(emulated)):
        told = {node.name for node in graph.nodes if node.parameters.get("gait") == "flat_feet"}
        assert told == {"policy", "recorder"}
    emulated.check()
    with pytest.raises(OlafError, match="olaf train walk --gait sneaky --from"):
        SimOptions(gait="sneaky", policies=OLAF / "policies/flat_feet").check()


def test_the_controller_is_checked_and_reaches_the_nodes_that_must_know():
    options = HardwareOptions.parse({"controller": "dcm", "emulate": "true"})
    options.check()
    told = {node.name: node.parameters for node in robot_graph(options).nodes}
    assert {told[name]["controller"] for name in ("policy", "teleop", "recorder")} == {"dcm"}
    assert told["animation"]["whole_body"] is False
    with pytest.raises(OlafError, match="controller 'dmc'"):
        SimOptions(controller="dmc").check()
    with pytest.raises(OlafError, match="controller or ros2_control"):
        HardwareOptions(controller="dcm", ros2_control=True, emulate=True).check()


def test_a_real_robot_starts_untrained_only_after_a_walk_in_simulation(monkeypatch):
    def falls(character, law):
        raise OlafError(f"{character.name} fell under {law}")

    monkeypatch.setattr("olaf_bringup.options._missing", lambda *_: [])
    monkeypatch.setattr("olaf_bringup.options.require_walking", falls)
    with pytest.raises(OlafError, match="olaf fell under dcm"):
        HardwareOptions(controller="dcm").check()
