import shutil

import pytest

from olaf_description import OLAF


@pytest.fixture
def folder(tmp_path):
    ignore = shutil.ignore_patterns("policies", "sounds", "clips")
    return shutil.copytree(OLAF, tmp_path / "olaf", ignore=ignore)


@pytest.fixture
def edit(folder):
    def replace(name, old, new):
        text = (folder / name).read_text(encoding="utf-8")
        assert old in text
        (folder / name).write_text(text.replace(old, new, 1), encoding="utf-8")

    return replace
