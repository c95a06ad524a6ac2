"""Each package.xml names what its code imports, by keys that rosdep knows."""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

SOURCES = Path(__file__).parents[2]
IMPORT = re.compile(r"^\s*(?:import (\w+)[\w.]*(?: as \w+)?$|from (\w+)[\w.]* import )", re.M)

# Look a new one up in ros/rosdistro: rosdep/python.yaml, or jazzy/distribution.yaml.
FROM_PIP = "mujoco onnxruntime trimesh"
FROM_APT = "aiohttp can matplotlib numpy pydantic pygame pyqtgraph rich scipy serial soundfile yaml"
FROM_ROS = "ament_index_python dynamixel_sdk launch launch_ros python_qt_binding rclpy rqt_gui_py"
KEYS = {
    **{name: f"python3-{name}-pip" for name in FROM_PIP.split()},
    **{name: f"python3-{name}" for name in FROM_APT.split()},
    **{name: name for name in FROM_ROS.split()},
    "PIL": "python3-pil",
    "PyQt5": "python_qt_binding",
}
STARTED = {"robot_state_publisher", "ros2launch", "rqt_console", "rqt_gui", "rviz2"}
STARTED |= {"controller_manager", "forward_command_controller", "joint_state_broadcaster"}
STARTED |= {"joint_state_topic_hardware_interface", "joint_trajectory_controller"}
WITHOUT_KEY = {
    "charset_normalizer",
    "clarabel",
    "daqp",
    "pint",
    "ruamel",
    "imageio_ffmpeg",
    "mcap",
    "mjbatch",
    "tyro",
    "xacrodoc",
}
OPTIONAL = {
    "gz",
    "huggingface_hub",
    "onnx",
    "piper",
    "rsl_rl",
    "tensorboard",
    "tensordict",
    "text_to_num",
    "tokenizers",
    "torch",
}


def is_interface(name):
    return name.endswith(("_msgs", "_srvs", "_interfaces"))


@pytest.mark.parametrize("package", sorted(path.parent.name for path in SOURCES.glob("*/setup.py")))
def test_a_manifest_has_the_key_of_each_library_and_no_unknown_key(package):
    code = "\n".join(file.read_text() for file in (SOURCES / package / package).rglob("*.py"))
    used = {plain or source for plain, source in IMPORT.findall(code)} - sys.stdlib_module_names
    libraries = {name for name in used if not (name.startswith("olaf_") or is_interface(name))}
    libraries -= WITHOUT_KEY | OPTIONAL
    assert libraries <= KEYS.keys()

    manifest = ElementTree.parse(SOURCES / package / "package.xml")
    declared = {element.text for element in manifest.findall("exec_depend")}
    foreign = {key for key in declared if not (is_interface(key) or (SOURCES / key).is_dir())}
    assert foreign - STARTED == {KEYS[name] for name in libraries}
