import pytest

from olaf_core.documents import Document, Text, read_document
from olaf_core.errors import OlafError


class Sample(Document):
    name: Text = ""
    size: float = 0.0
    wanted: bool | None = None


def read(folder, line):
    (path := folder / "sample.yaml").write_text(f"format: 1\n{line}\n")
    return read_document(path, Sample)


@pytest.mark.parametrize("word", ["off", "On", "yes", "NO", "007", "1.10", "12:30", "0x1f"])
def test_a_bare_word_or_number_is_a_name_as_written(tmp_path, word):
    assert read(tmp_path, f"name: {word}").name == word


@pytest.mark.parametrize(("word", "truth"), [("on", True), ("No", False), ("TRUE", True)])
def test_a_switch_takes_those_words_too(tmp_path, word, truth):
    assert read(tmp_path, f"wanted: {word}").wanted is truth


def test_a_number_is_a_plain_one_and_never_a_word(tmp_path):
    size = read(tmp_path, "size: 0.50").size
    assert (type(size), size, read(tmp_path, "size: 010").size) == (float, 0.5, 10)
    with pytest.raises(OlafError, match=r"size: .*found 'on'"):
        read(tmp_path, "size: on")


def test_a_key_left_empty_is_named(tmp_path):
    with pytest.raises(OlafError, match="size: is empty"):
        read(tmp_path, "size:")
