"""Saving keeps a file as its author wrote it."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_console.gait_editor.text import revised
from olaf_core.documents import parse_document
from olaf_description import OLAF
from olaf_motion.style import Style

TEXT = """\
# A walk.
format: 1
Samples:
    # the base
    in_place: &base
        velocity: [0,0,0]
        Events:
            left_off: 0.06  # quick
            left_on: 0.30
            right_off: 0.36
            right_on: 0.60  # s
        stance_width: 0.17   # as wide as his hips
        # up, then down
        swing_height: &lift [0.02, 0.03]  # m

    # off he goes
    forward: &on
        <<: *base
        velocity: [0.2, 0, 0]
        neck: {neck_yaw: [0.1]}  # a glance

    # and faster
    fast: {<<: *on, velocity: [0.4, 0, 0], swing_height: *lift}  # flat out
# the end
"""


def read(text):
    return parse_document(text, Style, Path("gait"))


def changed(text, **changes):
    samples = read(text).model_dump()["samples"]
    for name, values in changes.items():
        samples[name] = values and samples.get(name, samples["in_place"]) | values
    return Style(format=1, samples={name: each for name, each in samples.items() if each})


def comments(text):
    """In order. ruamel.yaml may repeat one where an alias of its value has to be written out."""
    return list(dict.fromkeys(line.partition("#")[2] for line in text.splitlines() if "#" in line))


@pytest.mark.parametrize("text", [TEXT, (OLAF / "gaits/heel_toe.yaml").read_text()], ids=len)
def test_only_the_line_of_a_changed_value_changes(text):
    assert revised(text, read(text)) == text
    style = changed(text, **{name: {"stance_width": 0.18} for name in read(text).samples})
    assert revised(text, style) == text.replace("stance_width: 0.17", "stance_width: 0.18")


def test_every_comment_stays_by_its_line_and_an_heir_keeps_its_values():
    events = {"left_off": 0.07, "left_on": 0.3, "right_off": 0.36, "right_on": 0.7}
    style = changed(
        TEXT,
        in_place={"events": events, "splay": 0.1, "swing_height": [0.01]},
        forward={"neck": {}, "phases": {"swing_height": [0.2, 0.5]}},
        back={"velocity": [-0.1, 0, 0]},
    )
    text = revised(TEXT, style)
    assert read(text) == style and comments(text) == comments(TEXT)
    assert "\n\n    # off he goes\n    forward:" in text and "0.07  # quick" in text


def test_a_removed_sample_takes_only_its_own_comments():
    text = revised(TEXT, changed(TEXT, forward=None))
    assert set(comments(TEXT)) - set(comments(text)) <= {" off he goes", " a glance"}


NUMBERS = st.floats(-100, 100) | st.sampled_from([0, 1e-7])
NAMES = st.sampled_from(["no", "007", "1e3", "<<", "a: b", "#", "null"]) | st.text(
    st.characters().filter(str.isprintable), min_size=1, max_size=60
)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    name=NAMES,
    knots=st.lists(NUMBERS, min_size=1, max_size=32),
    edited=st.sampled_from(["in_place", "forward", "fast"]),
    gone=st.sampled_from(["forward", "fast"]),
)
def test_a_written_gait_reads_back_the_same(name, knots, edited, gone):
    new = {"velocity": [0, 0.1, 0], "neck": {name: knots}}
    style = changed(TEXT, **{gone: None, edited: {"pelvis_yaw": knots}, name: new})
    assert read(revised(TEXT, style)) == style
