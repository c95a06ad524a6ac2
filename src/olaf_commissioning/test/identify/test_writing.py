import difflib

import pytest

from olaf_commissioning.identify.writing import write_values
from olaf_core.documents import read_document
from olaf_core.errors import OlafError
from olaf_core.schema import CharacterFile
from olaf_description import OLAF

TEXT = (OLAF / "character.yaml").read_text(encoding="utf-8")
VALUES = {"delay": 0.012, "static_friction": 0.2, "backlash": (0.004, 0.008), "armature": 5e-05}
BEFORE_THERMAL = "thermal:  # cut_off"


def written(tmp_path, text, joint="left_knee", whole_type=False):
    path = tmp_path / "character.yaml"
    path.write_bytes(text.encode())
    write_values(tmp_path, joint, VALUES, whole_type)
    file = read_document(path, CharacterFile)
    assert dict(file.actuator_of(joint)).items() >= VALUES.items()
    after = path.read_bytes().decode()
    changes = difflib.ndiff(text.splitlines(), after.splitlines())
    return file, after, [line[2:] for line in changes if line[0] == "-"]


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.rstrip(),
        TEXT + "# The end.\n...\n",
        TEXT.replace("\n", "\r\n"),
        TEXT + "Measured:\n    jaw: {gain: 0.9}  # mine\n",
        TEXT.replace(
            BEFORE_THERMAL, f"measured:\n  jaw:\n    gain: 1e-1\n# Heat\n{BEFORE_THERMAL}"
        ),
    ],
    ids=range(6),
)
def test_one_joint_s_values_are_added_and_every_line_is_kept(tmp_path, text):
    file, after, lost = written(tmp_path, text)
    assert (lost, file.actuator_of("right_knee").delay) == ([], 0)
    assert after.count("\r") in (0, after.count("\n"))


@pytest.mark.parametrize(
    "old",
    [
        "measured: {}  # mine\n",
        "measured: {left_knee: {delay: 0.05, gain: 0.9}}  # mine\n",
        "measured:\n  left_knee:\n    backlash:\n    - 0.1\n    - 0.2\n    Delay: 0.05  # mine\n",
    ],
)
def test_older_values_are_replaced_in_any_style_and_the_others_stay(tmp_path, old):
    file, after, _ = written(tmp_path, TEXT + old)
    assert after.startswith(TEXT) and "  # mine" in after
    assert "\n" + " " * 7 not in after.removeprefix(TEXT)  # three levels, of two spaces each
    assert file.actuator_of("left_knee").gain == (0.9 if "gain" in old else 1)


def test_a_whole_type_takes_the_values_and_an_older_measurement_does_not_hide_them(tmp_path):
    text = TEXT + "measured:\n  left_knee: {delay: 0.05}\n"
    file, _, lost = written(tmp_path, text, whole_type=True)
    assert file.actuator_of("neck_yaw") == file.actuator_of("left_knee")
    assert (len(lost), file.actuator_of("jaw").delay) == (4, 0)


def test_values_that_an_anchor_shares_with_another_joint_are_not_touched(tmp_path):
    text = TEXT + "measured:\n  left_knee: &knee {delay: 0.05}\n  right_knee: *knee\n"
    for joint in ("left_knee", "right_knee"):
        with pytest.raises(OlafError, match="anchor"):
            written(tmp_path, text, joint)
        assert (tmp_path / "character.yaml").read_text() == text
