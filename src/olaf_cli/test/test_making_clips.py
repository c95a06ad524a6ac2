import json

from olaf_animation.clip_file import read_clip
from olaf_cli.main import main

HASTY = """format: 1
sounds: [{at: 0.2, sound: hum}]
steps:
  - {foot: left, at: 0.2, until: 0.35, to: [0.05, 0]}
  - {foot: right, at: 0.4, until: 0.55, to: [0.05, 0]}
"""


def test_a_hasty_clip_is_listed_with_its_remedy_which_retime_applies(tmp_path, capsys):
    hasty, slow, other = (str(tmp_path / f"{name}.yaml") for name in ("hasty", "slow", "other"))
    (tmp_path / "hasty.yaml").write_text(HASTY)
    assert main(["clips", hasty]) == 1
    listed = capsys.readouterr().out
    assert "[whole body, 2 steps]" in listed and "steps at 0.2 s: a step needs" in listed
    assert "retime --factor 1.5" in listed

    assert main(["clips", "mirror", hasty, "--out", other]) == 2
    assert "not saved" in capsys.readouterr().err and not (tmp_path / "other.yaml").exists()
    assert main(["clips", "retime", hasty, "--out", slow]) == 0
    assert main(["clips", "loop", slow, "--out", slow]) == 2  # it would replace a clip
    assert main(["clips", "loop", slow, "--times", "3", "--out", other]) == 0
    assert main(["clips", "trim", other, "--start", "0.9", "--out", other, "--force"]) == 0
    capsys.readouterr()
    assert main(["clips", other, "--json"]) == 0
    (entry,) = json.loads(capsys.readouterr().out)["clips"]
    assert (entry["whole_body"], entry["steps"], entry["slow_by"]) == (True, 4, None)
    assert len(read_clip(tmp_path / "other.yaml").sounds) == 2


def test_an_import_reports_the_share_of_time_beyond_a_limit_and_what_it_dropped(tmp_path, capsys):
    bone = "JOINT {} {{\nOFFSET 0 9 0\nCHANNELS 1 Yrotation\n"
    skeleton = "ROOT Hips {\nOFFSET 0 0 0\n" + bone.format("Head") + bone.format("Hat") + "}\n" * 3
    frames = "".join(f"{angle} {angle}\n" for angle in range(92))  # his neck stops at 46°
    text = f"HIERARCHY\n{skeleton}MOTION\nFrames: 92\nFrame Time: 0.02\n{frames}"
    (tmp_path / "look.bvh").write_text(text)
    out = ["--out", str(tmp_path / "look.yaml"), "--json"]
    assert main(["clips", "import", str(tmp_path / "look.bvh"), *out]) == 0
    printed = capsys.readouterr()
    report = json.loads(printed.out)
    assert (report["dropped"], report["limited_share"], report["scaled_share"]) == (["Hat"], 0, 0.5)
    assert "Hat" in printed.err and "(50 % of the time)" in printed.err
