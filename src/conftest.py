"""Keeps the tests' ROS traffic private, and gives them a node to talk through."""

import fcntl
import gc
import os
import signal
import socket
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from olaf_ros.loopback import loopback_settings

GIVE_UP = 150  # s; only ends a test that would otherwise hang, however loaded the machine


def claim_domain():
    """An abstract socket's name is a lock that the kernel frees however the run ends."""
    lock = socket.socket(socket.AF_UNIX)
    for domain in range(101, 40, -1):
        try:
            lock.bind(f"\0olaf-test-domain-{domain}")
        except OSError:
            continue
        return domain, lock
    raise RuntimeError("every ROS domain for tests is taken")


DOMAIN, _LOCK = claim_domain()
os.environ.update(ROS_DOMAIN_ID=str(DOMAIN), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
os.environ.pop("ROS_STATIC_PEERS", None)
_PROFILES = Path(__file__).parents[1] / "tools" / "patient_services.xml"
os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(_PROFILES)
_LOOPBACK = ExitStack()  # the tests' own nodes stay on loopback too
os.environ.update(_LOOPBACK.enter_context(loopback_settings(os.environ)))
os.environ.setdefault("ROS_PYTHON_CHECK_FIELDS", "1")  # or a wrong type in a message goes unseen
os.environ["SDL_AUDIODRIVER"] = "dummy"  # a test run makes no noise
# As in a running robot: the arrays are tiny, and idle worker threads spin.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
# Container images often set this, and every node that a test starts would then compile its source.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
_STATE = tempfile.TemporaryDirectory(prefix="olaf-test-")
os.environ["XDG_CACHE_HOME"] = os.environ["XDG_STATE_HOME"] = _STATE.name


def pytest_configure(config):
    """Gaits and fonts are worked out once for all workers, their children and later runs."""
    if hasattr(config, "cache"):
        with suppress(OSError):  # a checkout that cannot be written
            os.environ["XDG_CACHE_HOME"] = str(config.cache.mkdir("xdg"))


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")


def pytest_collection_modifyitems(config, items):
    """Long files go first, in their own order, so that all workers end together."""
    if not config.getoption("--slow"):
        slow = [item for item in items if item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    long = {
        item.path
        for item in items
        if item.get_closest_marker("long") or "simulate" in getattr(item, "fixturenames", ())
    }
    items.sort(key=lambda item: item.path not in long)


def pytest_collection_finish():
    gc.freeze()  # or each full collection would look through PyTorch and all else that is imported


class Probe:
    """A plain rclpy node in a context of its own, spun by the test."""

    def __init__(self, namespace="/"):
        import rclpy
        from rclpy.executors import SingleThreadedExecutor

        self.context = rclpy.Context()
        self.context.init(args=[])
        self.node = rclpy.create_node("probe", namespace=namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)

    def host(self, kind, **parameters):
        """Run a node in this process."""
        from rclpy.parameter import Parameter

        overrides = [Parameter(name, value=value) for name, value in parameters.items()]
        node = kind(context=self.context, parameter_overrides=overrides)
        self.executor.add_node(node)
        return node

    def until(self, condition):
        deadline = time.monotonic() + GIVE_UP
        while not (result := condition()):
            assert time.monotonic() < deadline, "gave up waiting"
            self.executor.spin_once(timeout_sec=0.02)
        return result

    def listen(self, kind, topic, profile=1000):
        """The list that the topic's messages will be appended to."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, profile)
        return messages

    def publisher(self, kind, topic):
        """A publisher that somebody already listens to."""
        publisher = self.node.create_publisher(kind, topic, 10)
        self.until(publisher.get_subscription_count)
        return publisher

    def call(self, kind, service, **fields):
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready)
        answer = client.call_async(kind.Request(**fields))
        self.until(answer.done)
        self.node.destroy_client(client)
        return answer.result()

    def close(self):
        nodes = self.executor.get_nodes()
        self.executor.shutdown()
        for node in nodes:
            node.destroy_node()
        self.context.shutdown()


@pytest.fixture(scope="session", autouse=True)
def _ros_log_folder(tmp_path_factory):
    os.environ["ROS_LOG_DIR"] = str(tmp_path_factory.mktemp("ros_log"))


@pytest.fixture(autouse=True)
def _signal_handlers():
    """A command that is run in this process ends by ignoring Ctrl-C, which children inherit."""
    handlers = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.fixture(autouse=True)
def _ros_environment():
    """A robot that is started in this process sets variables that take probes off loopback."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("ROS_")]:
            patch.setenv(name, os.environ[name])
        yield


@pytest.fixture
def real_time_priority():
    """For a test on the wall clock, where permitted. Later threads and processes inherit it."""
    policy, before = os.sched_getscheduler(0), os.sched_getparam(0)
    with suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_RR, os.sched_param(1))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)  # s; an emulator's thread must not wait long for the test's
    yield
    sys.setswitchinterval(interval)
    os.sched_setscheduler(0, policy, before)


@pytest.fixture(scope="session")
def cached_gait():
    """One worker generates Olaf's gait, so that no node must while a deadline runs."""
    from olaf_core.character import load_character
    from olaf_description import OLAF
    from olaf_policy.reference import Motions

    with Path(os.environ["XDG_CACHE_HOME"], "gait.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        Motions(load_character(OLAF))


@pytest.fixture(scope="session")
def gazebo():
    """Skips the test where there is no Gazebo, unless `OLAF_GAZEBO` says that there is one."""
    from olaf_core.errors import OlafError
    from olaf_sim.gazebo.installation import VARIABLE, find_gazebo

    try:
        return find_gazebo()
    except OlafError as error:
        if os.environ.get(VARIABLE):
            raise
        pytest.skip(str(error))


@pytest.fixture
def make_probe():
    probes = []

    def make(namespace="/"):
        probes.append(Probe(namespace))
        return probes[-1]

    yield make
    for probe in probes:
        probe.close()


@pytest.fixture
def probe(make_probe):
    return make_probe()
