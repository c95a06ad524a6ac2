"""That the benchmark measures, and can fail. How fast this computer is, is not tested."""

import json
from types import SimpleNamespace

import pytest

from olaf_cli.main import main
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_eval.bench import dynamixel_cpu
from olaf_eval.bench.bus import describe, summary
from olaf_eval.bench.reactions import FAULTS, damping_delay
from olaf_eval.bench.stand import LEG, leg_spec
from olaf_eval.bench.unitree_rate import FLAT_OUT, rate_between
from olaf_hardware.bus_loop import BusLoop
from olaf_hardware.conformance.trial import MemoryPort
from olaf_hardware.emulation.device import Shaft
from olaf_hardware.emulation.rig import Sent
from olaf_hardware.wiring import load_wiring
from olaf_unitree.drives import GO_DRIVE
from olaf_unitree.protocol import GO

MS = 1_000_000


def cycle(ms, kp, kd=0.6, ids=range(6)):
    return [Sent((ms + id) * MS, "0", GO_DRIVE.command(id, 1, 0.1, kp, kd)) for id in ids]


def test_a_reaction_lasts_until_the_last_motor_damps_for_good():
    stiff = cycle(0, 25)
    assert damping_delay(stiff + cycle(30, 0) + cycle(40, 0), 10 * MS) == 25
    assert damping_delay(stiff + cycle(30, 0) + cycle(40, 25) + cycle(50, 0), 10 * MS) == 45
    assert damping_delay(stiff + cycle(30, 0, ids=range(5)), 10 * MS) is None
    assert damping_delay(stiff + cycle(30, 0, kd=0), 10 * MS) is None  # limp is not damped
    assert summary([20.0, None]) == {"median": None, "worst": None}
    with pytest.raises(OlafError, match="no torque when the fault came"):
        damping_delay(stiff + cycle(30, 0), 40 * MS)


def test_a_cycle_that_lost_a_reply_does_not_count():
    def report(ms, cycles, errors):
        actuators = [SimpleNamespace(errors=each) for each in errors]
        return SimpleNamespace(time=ms * MS, cycles=cycles, actuators=actuators)

    assert rate_between(report(0, 50, [1, 0]), report(500, 350, [5, 6]), 60 * MS) == (580, 10, 200)
    with pytest.raises(OlafError, match="300 replies were lost in 300 cycles"):
        rate_between(report(0, 50, [0]), report(500, 350, [300]), 60 * MS)


def leg_rate(adapter_delay):
    """Six GO motors flat out, on a clock that counts only the wire and the adapter."""
    port = MemoryPort(GO.emulate(GO.baud, {id: (GO.models[0], Shaft()) for id in LEG}), GO.baud)
    port.latency, spec = adapter_delay, leg_spec(port.path, FLAT_OUT)
    loop = BusLoop(spec, GO.open(port, spec), GO.sector, port)
    reports = [loop.report(loop.cycle(port.now())) for _ in range(20)]
    return rate_between(reports[0], reports[-1], 0).hz


def test_a_leg_runs_at_the_wire_s_rate_and_can_be_armed_behind_an_adapter_that_takes_1_ms():
    assert leg_rate(0) == pytest.approx(1e6 / (6 * 182.5), rel=0.01)  # 33 bytes, and turnaround
    assert load_wiring(load_character(OLAF)).buses["left_leg"].min_rate < leg_rate(MS) < 170


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("bus --seconds nan", "seconds must be from 0.1"),
        ("bus --trials -1", "trials must be from 0"),
    ],
)
def test_a_mistake_is_named(capsys, arguments, words):
    assert main(["bench", *arguments.split()]) == 2
    assert words in capsys.readouterr().err


def test_an_unknown_benchmark_is_refused_with_the_valid_ones(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["bench", "buss"])
    assert "bus, gait, loop, train" in capsys.readouterr().err


@pytest.mark.slow
def test_every_figure_is_measured(real_time_priority, capsys, monkeypatch):
    # One fault of each way to cause one, since each costs a process. The drivers' tests have all.
    for name in set(FAULTS) - {"targets_stop", "driver_killed", "motor_reports_error"}:
        monkeypatch.delitem(FAULTS, name)
    measure = dynamixel_cpu._measure

    def spoilt_once(*_):
        monkeypatch.setattr(dynamixel_cpu, "_measure", measure)
        raise OlafError("starved")

    monkeypatch.setattr(dynamixel_cpu, "_measure", spoilt_once)
    assert main(["bench", "bus", "--seconds", "0.2", "--trials", "1", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    for hz in (figures["unitree_hz"], *figures["unitree_two_buses_hz"]):
        assert 0 < hz < 1e6 / (6 * 182.5)  # no computer beats the wire
    assert figures["unitree_cpu_us"] > 0 and figures["dynamixel_cpu_ratio"] > 0
    assert set(figures["reaction_ms"]) == set(FAULTS)
    assert any(times["worst"] for times in figures["reaction_ms"].values())
    assert figures["retry_causes"]["starved"] == 1
    assert figures["retries"] == sum(figures["retry_causes"].values())
    assert "targets stop" in describe(figures) and "1 × starved" in describe(figures)
