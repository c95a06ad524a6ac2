from typing import Annotated

import pytest
from pydantic import Field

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
    with pytest.raises(OlafError, match="size: expected a number, found true"):
        read(tmp_path, "size: true")


def test_a_key_left_empty_is_named(tmp_path):
    with pytest.raises(OlafError, match="size: is empty"):
        read(tmp_path, "size:")


class Lists(Document):
    pair: tuple[float, float] = (0, 0)
    rows: Annotated[tuple[dict, ...], Field(max_length=20)] = ()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"rows: [{'{a: 1}, ' * 21}]", "rows: has 21 entries, and the limit is 20$"),
        ("pair: [0.5, 1.5, 2.5]", "pair: has 3 entries, and the limit is 2$"),
        ("pair: [0.5, false]", "pair: expected a number, found false$"),
        ("pair: [0,5, 1]", "write decimals with a point"),
        ("rows: " + "[" * 200 + "]" * 200, "nested deeper than the limit"),
        ("rows:\n\t- a", "line 3: .*not tabs"),
    ],
    ids=lambda text: text[:12],
)
def test_a_list_past_its_limit_gets_only_the_hint_that_fits(tmp_path, line, message):
    (path := tmp_path / "lists.yaml").write_text(f"format: 1\n{line}\n")
    with pytest.raises(OlafError, match=message):
        read_document(path, Lists)


def test_a_brace_straight_after_a_colon_is_read(tmp_path):
    (path := tmp_path / "lists.yaml").write_text("format: 1\nrows: [{walk:{turn: 1}}]")
    assert read_document(path, Lists).rows == ({"walk": {"turn": 1}},)
