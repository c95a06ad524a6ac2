import shutil
import sys

import numpy as np
import pytest

from olaf_core.errors import OlafError
from olaf_voice.envelope import envelope
from olaf_voice.sound import duration
from olaf_voice.synthesis import synthesise

needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")


@pytest.fixture(autouse=True)
def _no_chosen_voice(monkeypatch):
    monkeypatch.delenv("OLAF_VOICE", raising=False)


@needs_espeak
def test_the_mouth_opens_once_for_each_word():
    is_open = envelope(synthesise("Pa. Pa. Pa.")) > 0.5
    assert np.sum(is_open[1:] & ~is_open[:-1]) == 3


@needs_espeak
@pytest.mark.parametrize("text", ["--version", "$(echo) `a`", "[[a]]", "\0é\r\nolé", "<b>bold</b>"])
def test_any_text_is_only_spoken(text):
    assert envelope(synthesise(text)).max() == 1


@needs_espeak
def test_the_voice_is_chosen_by_the_variable_and_then_by_the_argument(monkeypatch):
    english = duration(synthesise("777"))
    monkeypatch.setenv("OLAF_VOICE", "de")
    assert duration(synthesise("777")) != pytest.approx(english, abs=0.05)
    assert duration(synthesise("777", "en-us")) == pytest.approx(english, abs=0.01)
    with pytest.raises(OlafError, match=r"voice 'nobody'.*espeak-ng --voices"):
        synthesise("777", "nobody")


@pytest.mark.parametrize(("text", "reason"), [(" \n", "nothing"), ("a" * 1001, "limit of 1000")])
def test_no_text_and_too_much_are_refused(text, reason):
    with pytest.raises(OlafError, match=reason):
        synthesise(text)


def test_what_is_missing_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "piper", None)
    with pytest.raises(OlafError, match="apt install espeak-ng"):
        synthesise("Hello")
    model = tmp_path / "voice.onnx"
    model.touch()
    with pytest.raises(OlafError, match=r"voice\.onnx\.json: no such file"):
        synthesise("Hello", str(model))
    (tmp_path / "voice.onnx.json").touch()
    with pytest.raises(OlafError, match=r"needs Piper.*\[voice\]"):
        synthesise("Hello", str(model))
