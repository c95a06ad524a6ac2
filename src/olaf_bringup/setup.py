from setuptools import find_packages, setup

NAME = "olaf_bringup"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", ["launch/robot.launch.py", "launch/sim.launch.py"]),
        (f"share/{NAME}/config", ["config/olaf.perspective", "config/olaf.rviz"]),
    ],
    entry_points={
        "console_scripts": [
            "control_bridge = olaf_bringup.control.node:main",
            "lifecycle_manager = olaf_bringup.manager:main",
            "olaf = olaf_bringup.cli:main",
            "transforms = olaf_bringup.transforms:main",
        ]
    },
)
