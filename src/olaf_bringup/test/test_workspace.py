"""The rules of docs/architecture.md, and the manifests, checked against the imports."""

import ast
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest

from olaf_bringup.graph import robot_graph, sim_graph
from olaf_bringup.options import HardwareOptions, SimOptions

SOURCES = Path(__file__).parents[2]
PACKAGES = sorted(setup.parent.name for setup in SOURCES.glob("*/setup.py"))
LAYERS = """
    msgs core description ros recording motion thermal show hardware safety policy import voice
    animation teleop stage unitree dynamixel feetech robstride sim autonomy training console rqt
    control bringup commissioning eval cli
"""
USE_ROS = {f"olaf_{name}" for name in ("ros", "stage", "bringup", "commissioning", "eval", "cli")}
ORDER = [f"olaf_{name}" for name in LAYERS.split()]


def imports(file):
    found = set()
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            found.add(node.module)
    return {name.partition(".")[0] for name in found}


def is_ros(name):
    return name in ("rclpy", "olaf_ros") or name.endswith(("_msgs", "_srvs", "_interfaces"))


def every_node(headless):
    robot = robot_graph(HardwareOptions(headless=headless, emulate=True))
    bridged = robot_graph(HardwareOptions(headless=headless, ros2_control=True))
    simulated = sim_graph(SimOptions(headless=headless, autonomous="default"))
    return simulated.nodes + robot.nodes + bridged.nodes


def files_of(package):
    return list((SOURCES / package / package).rglob("*.py"))


@pytest.mark.parametrize("package", PACKAGES)
def test_a_package_imports_only_those_before_it_and_declares_them(package):
    used = set().union(*map(imports, files_of(package))) - {package}
    assert {name for name in used if name in ORDER} <= set(ORDER[: ORDER.index(package)])
    manifest = ElementTree.parse(SOURCES / package / "package.xml")
    declared = {element.text for element in manifest.findall("exec_depend")}
    assert {name for name in used if name in ORDER or is_ros(name)} <= declared


def test_only_nodes_import_ros():
    plain = [package for package in PACKAGES if package not in USE_ROS]
    files = [file for package in plain for file in files_of(package) if file.name != "node.py"]
    for file in files:
        # A recording holds messages, and is read with the nodes' own codec.
        codec = {"olaf_ros", "olaf_msgs"} if "olaf_recording" in file.parts else set()
        assert not any(map(is_ros, imports(file) - codec)), file


def test_the_distribution_ships_every_package():
    project = tomllib.loads((SOURCES.parent / "pyproject.toml").read_text())
    shipped = project["tool"]["scikit-build"]["wheel"]["packages"]
    assert shipped == [f"src/{package}/{package}" for package in PACKAGES]


def test_colcon_installs_an_executable_for_every_node_of_the_graph():
    for node in every_node(headless=False):
        setup = (SOURCES / node.package / "setup.py").read_text()
        assert f"{node.executable} = {node.module}:main" in setup


def test_the_robot_s_nodes_load_neither_pytorch_nor_a_gui():
    modules = ", ".join(node.module for node in every_node(headless=True))
    code = f"import sys, {modules}; print(sorted({{'torch', 'aiohttp'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
