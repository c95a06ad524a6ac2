import json

from olaf_cli.main import main
from olaf_eval.bench.gait import describe


def test_it_times_real_edits_and_leaves_no_draft(capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    assert main(["bench", "gait", "--edits", "0"]) == 2
    assert main(["bench", "gait", "--edits", "2", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert 0 < figures["preview_cpu_ms"]["median"] <= figures["preview_cpu_ms"]["worst"]
    assert "Edit to preview" in describe(figures)
    assert list(tmp_path.iterdir()) == []
