"""The `olaf` command."""

import sys
from importlib import import_module

from olaf_core.errors import OlafError, unknown_name

# Each is a function from arguments to an exit status, imported only when it is asked for.
COMMANDS = {
    "sim": ("olaf_bringup.sim:main", "Run the robot in simulation, or film it"),
    "robot": ("olaf_bringup.robot:main", "Run the real robot, or its drivers on emulators"),
    "arm": ("olaf_bringup.operate:arm", "Stand him up"),
    "stop": ("olaf_bringup.operate:stop", "Have him stand still"),
    "rest": ("olaf_bringup.operate:rest", "Sit him down and power off"),
    "estop": ("olaf_bringup.operate:estop", "Damp every joint and latch a fault"),
    "reset": ("olaf_bringup.operate:reset", "Clear a fault"),
    "inject": ("olaf_bringup.inject:main", "Begin a fault in an emulated robot, or pick him up"),
    "protocols": ("olaf_bringup.first_day.conform:protocols", "List the installed bus drivers"),
    "conform": ("olaf_bringup.first_day.conform:conform", "Hold a bus driver to the fault table"),
    "wire": ("olaf_bringup.first_day.wire:main", "Write a first wiring file for a character"),
    "scan": ("olaf_bringup.first_day.scan:main", "List the actuators on a serial port"),
    "servo": ("olaf_bringup.first_day.servo:main", "Give a new servo its id"),
    "calibrate": ("olaf_bringup.first_day.calibrate:main", "Find the joints' zeros and directions"),
    "jog": ("olaf_bringup.first_day.jog:main", "Move one joint a little, at low torque"),
    "verify": (
        "olaf_bringup.first_day.verify:main",
        "Check the IMU's mounting and the joints' directions",
    ),
    "identify": ("olaf_bringup.identify.command:main", "Measure a joint's actuator with a sweep"),
    "doctor": ("olaf_bringup.first_day.doctor.command:main", "Check a real robot before arming"),
    "controllers": ("olaf_bringup.control.command:main", "Print the files for ros2_control"),
    "play": ("olaf_bringup.play:main", "Play a clip on a robot that is running"),
    "say": ("olaf_bringup.say:main", "Have him say a sound file or a text"),
    "perform": ("olaf_bringup.perform:main", "Run a timed show of clips, speech and walking"),
    "clips": ("olaf_bringup.clips:main", "List, check, record or import clips"),
    "teleop": ("olaf_bringup.teleop:main", "Puppeteer him with a gamepad or the keyboard"),
    "show": ("olaf_bringup.show:main", "Fit the linkages' maps, or calibrate the jaw"),
    "import": ("olaf_import.commands:import_command", "Make a character from a URDF or MJCF"),
    "check": ("olaf_import.commands:check_command", "See whether its joints can do its gait"),
    "gait": ("olaf_console.gait_editor.command:main", "Edit a gait in the browser"),
    "train": ("olaf_training.commands:train", "Train the standing or the walking policy"),
    "eval": ("olaf_eval.suites.command:main", "Score the policies"),
    "bench": ("olaf_bringup.bench.command:main", "Measure speeds and reaction times"),
    "replay": ("olaf_eval.replay.command:main", "Check that a recording gives the same targets"),
    "plot": ("olaf_recording.plot:main", "Draw a recording's tracking, torque and temperature"),
    "recover": ("olaf_recording.recover:main", "Index a recording that was cut short"),
    "thermal": ("olaf_thermal.fitting.command:main", "Fit an actuator's thermal model to a log"),
    "dashboard": ("olaf_rqt.command:main", "Show the temperatures of a robot that is running"),
}


def main(argv: list[str] | None = None) -> int:
    name, *arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if name in ("-h", "--help"):
        print("usage: olaf COMMAND [--help] ...\n")
        for command, (_, summary) in COMMANDS.items():
            print(f"  {command:13}{summary}")
        return 0
    try:
        if name not in COMMANDS:
            raise OlafError(unknown_name("command", name, COMMANDS))
        module, function = COMMANDS[name][0].split(":")
        return getattr(import_module(module), function)(arguments)
    except OlafError as error:
        print(f"olaf: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
