import random

import pytest

from olaf_core.errors import OlafError
from olaf_core.files import is_installed, read_text, replace_file
from olaf_description import OLAF


def test_every_replaced_version_is_kept_and_a_link_stays_one(tmp_path):
    (link := tmp_path / "a.yaml").symlink_to(tmp_path / "elsewhere.yaml")
    backups = [replace_file(link, data) for data in (b"1", b"2", b"2", b"3")]
    assert [backup and backup.read_bytes() for backup in backups] == [None, b"1", None, b"2"]
    assert (link.is_symlink(), link.read_bytes()) == (True, b"3")


def test_a_file_whose_old_contents_cannot_be_kept_is_not_replaced(tmp_path):
    (path := tmp_path / "a.yaml").write_bytes(b"old")
    (tmp_path / "backups").touch()
    with pytest.raises(OlafError, match="cannot write it"):
        replace_file(path, b"new")
    assert path.read_bytes() == b"old"


@pytest.mark.parametrize("place", ["lib/site-packages/mine", "install/share/mine"])
def test_an_installed_package_is_not_written_to(tmp_path, place):
    (tmp_path / "install").mkdir()
    (tmp_path / "install/.colcon_install_layout").touch()
    with pytest.raises(OlafError, match=r"installed package.*cp -rL"):
        replace_file(tmp_path / place / "a.yaml", b"new")
    assert not list(tmp_path.rglob("a.yaml"))


def test_the_shipped_olaf_is_installed_by_any_way_to_him(tmp_path):
    (tmp_path / "folder").symlink_to(OLAF)
    (tmp_path / "file.yaml").symlink_to(OLAF / "character.yaml")
    ways = (OLAF / "clips/new.yaml", tmp_path / "folder/new.yaml", tmp_path / "file.yaml")
    assert all(map(is_installed, ways)) and not is_installed(tmp_path / "new.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_full_of_signs_comes_back_as_it_was(tmp_path, encoding):
    draw = random.Random(0)
    for length in (0, 1, 2, 5, 400) * 10:
        text = " ".join(draw.choices([*"°·éµ“–€×²\n", "1.5", "time"], k=length))
        (tmp_path / "a").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "a", 10_000) == text
