"""Two ranks as two machines, each with a folder of its own, which `torchrun` joins on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest

from olaf_training.checkpoint import load_checkpoint

pytestmark = [pytest.mark.slow, pytest.mark.long]

RECIPE = "format: 1\nstages: [{name: a, skill: walk, steps: 512, robots: 16, optimiser: soap}]"
# The second machine has an older processor, and so rounds differently.
PROCESSORS = {}, {"ATEN_CPU_CAPABILITY": "default", "MKL_CBWR": "COMPATIBLE"}


def train(folder, *flags):
    """Returns each rank's standard output and standard error."""
    (recipe := folder / "recipe.yaml").write_text(RECIPE)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nnodes", "2"]
    launch += ["--master-addr", "127.0.0.1", "--local-addr", "127.0.0.1", f"--master-port={port}"]
    command = ["-m", "olaf_cli", "train", "all", "--recipe", recipe, "--threads", "1", "--json"]
    ranks = [
        subprocess.Popen(
            [*launch, "--node-rank", str(rank), *command, "--out", folder / str(rank), *flags],
            env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"} | processor,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        for rank, processor in enumerate(PROCESSORS)
    ]
    return [rank.communicate() for rank in ranks]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    return folder, [json.loads(printed)["walk"] for printed, _ in train(folder)]


def test_they_share_out_the_robots_and_end_with_one_network_and_one_verdict(trained):
    folder, results = trained
    assert results[0] == results[1]
    assert (results[0]["steps"], results[0]["missed"] != []) == (512, True)
    first, second = (load_checkpoint(folder / f"{rank}/walk.checkpoint.npz")[1] for rank in "01")
    assert first["optimizer_state_dict"]["state"][0]["age"] == 2 * 16
    for name, values in first["actor_state_dict"].items():
        assert np.array_equal(values, second["actor_state_dict"][name]), name


def test_they_resume_together_but_not_with_one_a_save_behind(trained, tmp_path):
    folder, _ = trained
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    steps = [json.loads(printed)["walk"]["steps"] for printed, _ in train(tmp_path, "--resume")]
    assert steps == [768, 768]
    shutil.copytree(folder / "1", tmp_path / "1", dirs_exist_ok=True)
    for _, errors in train(tmp_path, "--resume"):
        assert "the machines have different saves" in errors
