"""The `olaf` command."""

import sys
from importlib import import_module
from importlib.util import find_spec

from olaf_core.errors import OlafError, unknown_name
from olaf_core.shipped import find_character

# Each is a function from arguments to an exit status, imported only when it is asked for.
COMMANDS = {
    "sim": ("olaf_cli.sim:main", "Run the robot in simulation, or film it"),
    "robot": ("olaf_cli.robot:main", "Run the real robot, or its drivers on emulators"),
    "arm": ("olaf_cli.operate:arm", "Stand him up"),
    "rise": ("olaf_cli.operate:rise", "Have him get up from the floor"),
    "stop": ("olaf_cli.operate:stop", "Have him stand still"),
    "rest": ("olaf_cli.operate:rest", "Sit him down and power off"),
    "estop": ("olaf_cli.operate:estop", "Damp every joint and latch a fault"),
    "reset": ("olaf_cli.operate:reset", "Clear a fault"),
    "inject": ("olaf_cli.inject:main", "Begin a fault in an emulated robot, or pick him up"),
    "protocols": ("olaf_commissioning.conform:protocols", "List the installed bus drivers"),
    "conform": ("olaf_commissioning.conform:conform", "Hold a bus driver to the fault table"),
    "wire": ("olaf_commissioning.wire:main", "Write a first wiring file for a character"),
    "scan": ("olaf_commissioning.scan:main", "List the actuators on a serial port"),
    "servo": ("olaf_commissioning.servo:main", "Give a new servo its id"),
    "calibrate": ("olaf_commissioning.calibrate:main", "Find the joints' zeros and directions"),
    "jog": ("olaf_commissioning.jog:main", "Move one joint a little, at low torque"),
    "verify": (
        "olaf_commissioning.verify:main",
        "Check the IMU's mounting and the joints' directions",
    ),
    "identify": (
        "olaf_commissioning.identify.command:main",
        "Measure a joint's actuator with a sweep",
    ),
    "doctor": ("olaf_commissioning.doctor.command:main", "Check a real robot before arming"),
    "controllers": ("olaf_control.command:main", "Print the files for ros2_control"),
    "play": ("olaf_cli.play:main", "Play a clip on a robot that is running"),
    "say": ("olaf_cli.say:main", "Have him say a sound file or a text"),
    "perform": ("olaf_cli.perform:main", "Run a timed show of clips, speech and walking"),
    "autonomy": ("olaf_autonomy.command:main", "See people, and learn from his puppeteer"),
    "clips": ("olaf_cli.clips:main", "List, check, record or import clips"),
    "rehearse": ("olaf_eval.rehearse:main", "Clear whole-body clips for a real robot"),
    "inbetween": ("olaf_cli.inbetween:main", "Make a clip from a few key poses"),
    "style": ("olaf_cli.style:main", "Make a clip or gait happy, sad or shy, or fit a style"),
    "direct": ("olaf_cli.direct:main", "Read an English sentence as a show"),
    "preview": ("olaf_cli.preview:main", "Draw a clip, gait or show quickly, with no physics"),
    "teleop": ("olaf_cli.teleop:main", "Puppeteer him with a gamepad or the keyboard"),
    "show": ("olaf_cli.show:main", "Fit the linkages' maps, or calibrate the jaw"),
    "import": ("olaf_import.commands:import_command", "Make a character from a URDF or MJCF"),
    "check": ("olaf_import.commands:check_command", "See whether its joints can do its gait"),
    "gait": ("olaf_console.gait_editor.command:main", "Edit a gait in the browser"),
    "train": ("olaf_training.commands:train", "Train the policies"),
    "eval": ("olaf_eval.suites.command:main", "Score the policies"),
    "bench": ("olaf_eval.bench.command:main", "Measure speeds and reaction times"),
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
        if not find_spec(package := module.partition(".")[0]):
            raise OlafError(f"{name} needs the package {package}, which is not installed")
        return getattr(import_module(module), function)(_with_shipped_characters(arguments))
    except OlafError as error:
        print(f"olaf: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _with_shipped_characters(arguments: list[str]) -> list[str]:
    """For every command, `--character` also takes the name of a shipped character."""
    found = list(arguments)
    for place, argument in enumerate(arguments):
        option, equals, value = argument.partition("=")
        if option == "--character" and equals:
            found[place] = f"{option}={find_character(value)}"
        elif place and arguments[place - 1] == "--character":
            found[place] = str(find_character(argument))
    return found
