import math
import re
import shutil
from pathlib import Path

import pytest
import yaml

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_stage.script import Script

pytest.importorskip("text_to_num", reason="needs the extra `direct`")

from olaf_stage.directing.clauses import Link, split
from olaf_stage.directing.details import read_details
from olaf_stage.directing.encoder import Encoder
from olaf_stage.directing.numbers import with_digits
from olaf_stage.directing.reading import Reader

PROMPTS = yaml.load(Path(__file__).with_name("prompts.yaml").read_text(), yaml.BaseLoader)


@pytest.fixture(scope="module")
def encoder():
    try:
        return Encoder()
    except OlafError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def olaf(encoder):
    return Reader(load_character(OLAF), encoder)


def outline(reader, text):
    """What the show's cues do, in a few words; "refused" if there is no show."""
    phrases = reader.read(text)
    if any(phrase.refusal for phrase in phrases):
        return "refused"
    words, gait = "", ""
    for cue in Script(format=1, cues=reader.cues(phrases)).cues:
        gait = (cue.gait or gait).replace("heel_toe", "")
        parts = [cue.clip, cue.say and f"say {cue.say}", cue.sound and f"sound {cue.sound}"]
        if cue.walk or cue.mark:
            parts.append(f"{gait} {travel(cue)}".strip())
        elif cue.look and not cue.clip:
            _, left, up = cue.look
            way = "left" if left > 0 else "right" if left < 0 else "down" if up < 0 else "up"
            parts.append(f"look {way}" if left or not 0 < up < 1 else f"wait {cue.duration:g}")
        words += f", wait {cue.after}".removesuffix(".0") if cue.after else ""
        words += (" & " if cue.during == 0 else ", ") + " & ".join(filter(None, parts))
    return words[2:]


def travel(cue):
    if cue.mark and cue.frame == "stage":
        return "to {:g} {:g}".format(*cue.mark)
    x, y, turn = (*cue.mark, cue.heading) if cue.mark else cue.walk.velocity * cue.duration
    ways = {"forward": x, "back": -x, "left": y, "right": -y}
    moves = [f"{way} {round(far, 2):g}" for way, far in ways.items() if far > 0]
    return " ".join(moves + [f"turn {math.degrees(turn):.0f}"] * bool(turn))


def test_it_reads_most_prompts_rightly_and_refuses_the_impossible(olaf):
    """`pytest -s` prints the figures."""
    read = {text: outline(olaf, text) for text in [*PROMPTS["possible"], *PROMPTS["impossible"]]}
    wrong = {
        t: read[t] for t, right in PROMPTS["possible"].items() if not re.fullmatch(right, read[t])
    }
    accepted = {text: read[text] for text in PROMPTS["impossible"] if read[text] != "refused"}
    print(f"Misread, of {len(PROMPTS['possible'])}: {wrong}")
    print(f"Not refused, of {len(PROMPTS['impossible'])}: {accepted}")
    assert len(wrong) <= 0.15 * len(PROMPTS["possible"])
    assert len(accepted) <= 0.1 * len(PROMPTS["impossible"])


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("no walk, just wave", "wave"),
        ("he can't dance, so he shrugs", "shrug"),
        ("don't wave, bow or dance. Nod", "yes"),
        ("don't wave, just bow or dance", "bow"),
        ("wave, wait for my go, then bow", "wave, wait go, bow"),
        ("wait 1 s, and on my cue wait 2 s, then bow", "wait 1, wait go, wait 2, bow"),
        ("wait 5 s while waving, then bow", "wave, wait 2, bow"),
        ("1. wave 2. walk 1 m 3. bow", "wave, forward 1, bow"),
        ("walk 1 m forward 50 cm left", "forward 1, left 0.5"),
        ("wave, then bow on my signal", "wave, wait go, bow"),
        ("walk 30 cn", "refused"),
        ("walk 2 m at 45 degrees", "refused"),
        ("walk 1 m unless someone is there", "refused"),
    ],
)
def test_he_does_nothing_that_was_not_asked_for(olaf, text, right):
    assert outline(olaf, text) == right


def test_a_repeated_whole_body_clip_waits_for_the_one_before(olaf):
    assert olaf.cues(olaf.read("hop twice while saying 'hi'"))[-1] == {"clip": "hop"}


def test_a_refusal_names_the_nearest_that_he_can_do(olaf):
    (phrase,) = olaf.read("wave a flag")
    assert "nearest: clip wave" in phrase.refusal


@pytest.mark.parametrize("text", ["wave" + ", repeat 100 times" * 4, f"bow {'9' * 400} times"])
def test_a_text_that_would_never_end_is_refused(olaf, text):
    assert outline(olaf, text) == "refused"


def test_a_users_own_clips_are_found_and_variants_are_made_for_a_copy(tmp_path, encoder):
    folder = shutil.copytree(OLAF, tmp_path / "mine", ignore=shutil.ignore_patterns("clips"))
    (folder / "clips").mkdir()
    shutil.copy(OLAF / "clips/wave.yaml", folder / "clips")
    keys = "channels: {neck_roll: [[0, 0], [1, 0.2], [2, 0]]}"
    for name, description in {
        "take_7": "Salutes like a soldier on parade",
        "take_8": "Shivers and trembles because it is freezing cold",
    }.items():
        (folder / f"clips/{name}.yaml").write_text(f"format: 1\ndescription: {description}\n{keys}")
    (folder / "descriptions.yaml").write_text("format: 1\nclips: {Take_8: [do the penguin]}")
    reader = Reader(load_character(folder), encoder)
    assert outline(reader, "salute twice, then shiver with cold") == "take_7, take_7, take_8"
    assert outline(reader, "do the penguin") == "take_8"
    assert outline(reader, "sadly wave your right arm") == "wave_right_sad"
    assert reader.variants.side("wave_right_sad") == "right"
    assert reader.variants.made["wave_right_sad"].duration > 3.5


@pytest.mark.parametrize(
    ("text", "measures"),
    [
        ("walk a metre and a half", {"distance": 1.5}),
        ("walk two and a half meters in ten seconds", {"distance": 2.5, "duration": 10}),
        ("walk 1,5m", {"distance": 1.5}),
        ("walk 3 feet 6 inches", {"distance": 1.0668}),
        ("wait half a second", {"duration": 0.5}),
        ("three quarters of a turn", {"angle": 1.5 * math.pi}),
        ("walk at 20 cm per second", {"speed": 0.2}),
        ("nod a dozen times", {"count": 12}),
    ],
)
def test_measures_are_read_in_any_unit(text, measures):
    assert read_details(with_digits(text), {}).measures == pytest.approx(measures)


def test_a_quoted_line_is_kept_as_it_was_written():
    wave, say = split("wave while saying 'Don't go, and then: {x} 2 m!'")
    assert (wave.text, say.line, say.link) == ("wave", "Don't go, and then: {x} 2 m!", Link.WHILE)


def test_a_folder_with_no_model_is_named(tmp_path):
    with pytest.raises(OlafError, match=r"needs tokenizer\.json"):
        Encoder(str(tmp_path))
