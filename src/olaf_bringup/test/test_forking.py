import os
import subprocess
import sys
from pathlib import Path

from olaf_bringup import forking
from olaf_bringup.forking import CHILD, Forked, start_all

NODE = """
import os, signal, sys
def main():
    assert len(os.listdir("/proc/self/task")) == 1 and os.getsid(0) == os.getpid()
    if sys.argv[1] == "wait":
        open(sys.argv[2], "w").close()
        signal.pause()
    sys.exit(int(sys.argv[1]))
"""


def test_forked_nodes_are_children_like_any_other(tmp_path, monkeypatch):
    (tmp_path / "fake_node.py").write_text(NODE)
    monkeypatch.chdir(tmp_path)
    os.mkfifo("waiting")
    node = [*CHILD, str(os.getpid()), "fake_node"]
    commands = {"a": [*node, "3"], "b": [*node, "wait", "waiting", "__node:=é"], "c": ["false"]}
    a, b, c = start_all(commands).values()
    try:
        assert isinstance(a, Forked) and (a.wait(), c.wait()) == (3, 1)
        Path("waiting").read_text()
        assert Path(f"/proc/{b.pid}/cmdline").read_text().rstrip("\0").split("\0") == commands["b"]
        assert Path(f"/proc/{b.pid}/comm").read_text() == "é\n"
    finally:
        b.terminate()
    assert b.wait() == -15


def test_what_is_imported_before_the_fork_starts_no_thread():
    modules = ", ".join(forking._SHARED.split())
    code = f"import os, {modules}; print(len(os.listdir('/proc/self/task')))"
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # as for every graph
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"1\n"
