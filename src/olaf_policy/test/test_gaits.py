import shutil

import pytest

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_policy.gaits import check_policies, choose_gait, training_commands

FLAT = OLAF / "policies/flat_feet"


@pytest.fixture(scope="module")
def olaf():
    return load_character(OLAF)


def test_a_gait_brings_its_own_policy_unless_another_is_given(olaf, tmp_path):
    character, policies = choose_gait(olaf, "flat_feet")
    assert (character.file.gait, policies) == ("gaits/flat_feet.yaml", FLAT)
    check_policies(character, policies)
    assert choose_gait(olaf, "flat_feet", tmp_path)[1] == tmp_path
    assert choose_gait(olaf, "heel_toe")[1] is None
    with pytest.raises(OlafError, match="did you mean 'sneaky'"):
        choose_gait(olaf, "sneeky")


def test_a_policy_of_another_gait_is_refused_with_both_remedies(olaf):
    remedies = "use --gait flat_feet, or fine-tune it with: olaf train walk --gait heel_toe --from"
    with pytest.raises(OlafError, match=remedies):
        check_policies(olaf, FLAT)


def test_other_mismatches_keep_their_message(olaf, tmp_path):
    shutil.copy(OLAF / "policies/stand.onnx", tmp_path / "walk.onnx")
    with pytest.raises(OlafError, match="kind is stand"):
        check_policies(olaf, tmp_path)


def test_the_suggested_commands_name_the_character_and_a_free_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs/sneaky").mkdir(parents=True)
    shutil.copytree(OLAF, "my robot", ignore=shutil.ignore_patterns("policies"))
    assert training_commands(load_character("my robot"), "sneaky", None) == (
        "olaf train walk --character 'my robot' --gait sneaky --out runs/sneaky-2",
        "olaf sim --character 'my robot' --gait sneaky --policies runs/sneaky-2",
    )
