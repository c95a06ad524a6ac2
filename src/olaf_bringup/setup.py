from pathlib import Path

from setuptools import find_packages, setup

NAME = "olaf_bringup"

setup(
    name=NAME,
    version="0.1.0",
    # The installed package finds the checkout's .venv by this.
    project_urls={"Checkout": str(Path(__file__).resolve().parents[2])},
    packages=find_packages(exclude=["test"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        ("bin", ["scripts/olaf-python"]),
        (f"share/{NAME}/launch", ["launch/robot.launch.py", "launch/sim.launch.py"]),
        (f"share/{NAME}/config", ["config/olaf.perspective", "config/olaf.rviz"]),
    ],
    entry_points={
        "console_scripts": [
            "lifecycle_manager = olaf_bringup.manager:main",
            "transforms = olaf_bringup.transforms:main",
        ]
    },
)
