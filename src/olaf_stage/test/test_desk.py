import time

from std_srvs.srv import Trigger

from olaf_msgs.msg import ShowState
from olaf_ros.lifecycle import OlafNode
from olaf_stage.desk import ShowDesk


class Host(OlafNode):
    def __init__(self, **options):
        super().__init__("host", **options)

    def configure(self):
        self.desk = ShowDesk(self, self.character)
        self._configured.callback(self.desk.close)


def test_the_desk_starts_and_stops_its_own_show_and_reaches_another_s(probe):
    host, calls = probe.host(Host), []
    host.trigger_configure()
    host.trigger_activate()
    desk = host.desk

    def state(key):
        return desk.state(time.monotonic())[key]

    assert "entrance" in state("shows") and "did you mean" in desk.run("entranse")
    assert desk.go() and desk.stop() == "no show is running"
    assert desk.run("snowflake") == "" and state("playing") == "snowflake"
    assert desk.run("entrance") == "'snowflake' is running" and desk.stop() == ""
    probe.until(lambda: not state("playing"))
    assert state("notes") == ["the operator stopped the show"]

    publisher = probe.publisher(ShowState, "show_state")
    probe.node.create_timer(0.1, lambda: publisher.publish(ShowState(name="a", waiting="Bow")))
    for name, call in ("go", desk.go), ("stop_show", desk.stop):
        probe.node.create_service(Trigger, name, lambda _, reply, n=name: calls.append(n) or reply)
        probe.until(lambda call=call: call() == "")
        probe.until(lambda name=name: name in calls)
    host.trigger_shutdown()
