import re
import subprocess

import pytest

from olaf_console.gait_editor.gait_file import GaitFile
from olaf_console.gait_editor.saving import concerns
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_motion.style import load_style


def test_the_installed_olaf_is_refused_with_commands_that_carry_the_edits_to_a_copy(tmp_path):
    olaf = load_character(OLAF)
    file, edited = GaitFile(olaf, tmp_path / "my drafts"), load_style(olaf.with_gait("sneaky"))
    with pytest.raises(OlafError, match="installed package") as refusal:
        concerns(file, "mine", edited, [])
    subprocess.run(re.search("`(.*)`", str(refusal.value))[1], shell=True, check=True, cwd=tmp_path)
    assert load_style(load_character(tmp_path / "my_olaf").with_gait("mine")) == edited
