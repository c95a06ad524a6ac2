from pathlib import Path

import pytest

from olaf_bringup.options import HardwareOptions, SimOptions
from olaf_core.errors import OlafError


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
