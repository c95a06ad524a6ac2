import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from std_srvs.srv import Trigger

from olaf_core.errors import OlafError
from olaf_ros.lifecycle import OlafNode


class Example(OlafNode):
    def __init__(self, **options):
        super().__init__("example", **options)
        self.seconds_parameter("timeout", 1.0, "A timeout")

    def configure(self):
        self.serve("greet", lambda: (True, "hello"))


def change(probe, **transition):
    request = Transition(**transition)
    return probe.call(ChangeState, "example/change_state", transition=request).success


@pytest.mark.parametrize(
    "transition", [{"id": Transition.TRANSITION_ACTIVATE}, {"id": 200}, {"label": "dance"}]
)
def test_an_invalid_transition_is_refused_and_the_node_lives(probe, transition):
    probe.host(Example)
    assert not change(probe, **transition)
    assert change(probe, id=Transition.TRANSITION_CONFIGURE)


def test_it_serves_only_while_active(probe):
    probe.host(Example)
    change(probe, label="configure")
    assert probe.call(Trigger, "greet").message == "example is not active"
    change(probe, label="activate")
    assert probe.call(Trigger, "greet").message == "hello"
    change(probe, label="deactivate")
    assert not probe.call(Trigger, "greet").success


def test_cleanup_destroys_what_configure_made(probe):
    node = probe.host(Example)

    def entities():
        return [list(kind) for kind in (node.publishers, node.services, node.timers)]

    before = entities()
    assert change(probe, label="configure")
    assert entities() != before
    assert change(probe, label="cleanup")
    assert entities() == before


def test_a_bad_character_fails_configure_with_one_line(probe, tmp_path, capfd):
    probe.host(Example, character=str(tmp_path / "absent"))
    assert not change(probe, label="configure")
    assert probe.call(GetState, "example/get_state").current_state.label == "unconfigured"
    log = capfd.readouterr().err
    assert "absent: no such folder" in log
    assert "Traceback" not in log


@pytest.mark.parametrize("value", ["soon", -1.0, float("nan")])
def test_a_bad_parameter_is_named(probe, value):
    with pytest.raises(OlafError, match="parameter 'timeout' must be"):
        probe.host(Example, timeout=value)


def test_complaints_are_throttled_and_reach_diagnostics(probe, capfd, monkeypatch):
    node = probe.host(Example)
    reports = probe.listen(DiagnosticArray, "diagnostics")
    change(probe, label="configure")
    change(probe, label="activate")
    with monkeypatch.context() as patch:
        for now in (100.0, 100.5, 101.9, 102.0):
            patch.setattr("time.monotonic", lambda now=now: now)
            node.complain("input", f"bad at {now}")
    lines = [line for line in capfd.readouterr().err.splitlines() if "input: bad" in line]
    assert [line.split()[-1] for line in lines] == ["100.0", "102.0"]

    def warning():
        node.complain("input", "bad again")
        return next((r.status[0] for r in reports if r.status[0].level == DiagnosticStatus.WARN), 0)

    assert probe.until(warning).name == "example: node"


def test_a_finalized_node_has_finished(probe):
    node = probe.host(Example)
    assert change(probe, label="configure") and not node.finished
    assert change(probe, label="shutdown") and node.finished
