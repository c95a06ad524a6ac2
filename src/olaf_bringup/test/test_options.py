from dataclasses import fields
from pathlib import Path

import pytest

from olaf_bringup.options import SimOptions
from olaf_core.errors import OlafError


def test_launch_arguments_are_typed_and_empty_ones_keep_their_default():
    options = SimOptions.parse({"headless": "true", "duration": "3", "policies": "x", "port": ""})
    assert options == SimOptions(headless=True, duration=3.0, policies=Path("x"))


def test_a_bad_launch_argument_is_named():
    with pytest.raises(OlafError, match=r"discovery:=world: .*'localhost' or 'subnet'"):
        SimOptions.parse({"discovery": "world"})


def test_every_option_is_a_described_launch_argument():
    described = [name for name, text in SimOptions.descriptions().items() if text]
    assert described == [field.name for field in fields(SimOptions)]
