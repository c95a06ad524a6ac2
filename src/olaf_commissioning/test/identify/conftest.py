import json
import shutil
from typing import NamedTuple

import pytest

from olaf_cli import main as cli
from olaf_description import OLAF


class Result(NamedTuple):
    status: int
    report: dict
    err: str


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(OLAF, tmp_path / "olaf", ignore=shutil.ignore_patterns("policies"))


@pytest.fixture
def identify(folder, tmp_path, capsys):
    def run(*words):
        more = ["--character", folder, "--out", tmp_path / "sweeps", "--json"]
        status = cli.main(["identify", *map(str, [*words, *more])])
        out, err = capsys.readouterr()
        return Result(status, json.loads(out or "{}"), err)

    return run


@pytest.fixture
def untouched(folder, tmp_path):
    """Whether the character is as it was, and nothing has been saved."""
    before = (folder / "character.yaml").read_bytes()
    return lambda: (
        (folder / "character.yaml").read_bytes() == before and not (tmp_path / "sweeps").exists()
    )
