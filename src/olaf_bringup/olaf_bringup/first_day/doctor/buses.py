"""The checks of ports, actuators, bus rates, pose and battery."""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing

from olaf_bringup.first_day.doctor.finding import Finding
from olaf_bringup.first_day.ports import PortError
from olaf_bringup.first_day.scan import Row, find_actuators
from olaf_core.errors import OlafError
from olaf_hardware.bus_messages import BusSpec, Report
from olaf_hardware.bus_process import BusProcess
from olaf_hardware.clock import Clock
from olaf_hardware.port import latency_timer, latency_timer_path
from olaf_hardware.rate_meter import SLOW
from olaf_hardware.wiring import BatteryWiring, WiredActuator, WiredBus

MEASURE = 0.6  # s, which holds a whole window of the rate meter
MOST_LOST = 0.01  # of the replies

_CABLES = "check the cables, the ground wire and the termination"


def check_bus(bus: WiredBus, clock: Clock) -> Generator[Finding, None, list[Row]]:
    """Returns what its actuators report, or nothing unless all of them are sound."""
    ids = {each.id for each in bus.actuators}
    try:
        rows = find_actuators(bus.port, bus.protocol, [bus.baud], clock)
        if ids - {row["id"] for row in rows} and bus.protocol.bauds:
            rows = find_actuators(bus.port, bus.protocol, [bus.baud, *bus.protocol.bauds], clock)
    except PortError as error:
        yield Finding("failed", "port", bus.name, error.problem, error.remedy)
        return []
    yield Finding("ok", "port", bus.name, f"{bus.port} at {bus.baud} baud")
    if (latency := latency_timer(bus.port) or 0) > 1:
        detail = f"its adapter's latency_timer holds replies back for {latency} ms"
        remedy = f"run `echo 1 | sudo tee {latency_timer_path(bus.port)}`, or add a udev rule"
        yield Finding(
            "failed" if bus.carries_body else "warning", "latency", bus.name, detail, remedy
        )
    elif latency:
        yield Finding("ok", "latency", bus.name, "1 ms")
    if not rows:
        remedy = "check the power, the two data wires, and the bus's port and protocol"
        yield Finding("failed", "actuators", bus.name, f"nothing answers on {bus.port}", remedy)
        return []
    faults = [fault for each in bus.actuators if (fault := _fault(bus, each, rows))]
    yield from faults or [Finding("ok", "actuators", bus.name, f"all {len(ids)} answer")]
    for row in rows:
        if row["id"] not in ids:
            detail = f"id {row['id']} answers at {row['baud']} baud, but drives no joint"
            remedy = "give it its joint's id, or correct the wiring file"
            yield Finding("warning", "actuators", bus.name, detail, remedy)
    return [] if faults else rows


def _fault(bus: WiredBus, wired: WiredActuator, rows: list[Row]) -> Finding | None:
    by_baud = {row["baud"]: row for row in rows if row["id"] == wired.id}
    if not by_baud:
        detail, remedy = "does not answer", "check its power, its cable and its id"
    elif not (row := by_baud.get(bus.baud)):
        detail, remedy = f"answers at {next(iter(by_baud))} baud", f"set it to {bus.baud} baud"
    elif (model := row.get("model", wired.model)) != wired.model:
        detail, remedy = f"is {model}, not {wired.model}", "correct its model in the wiring file"
    elif row.get("error"):
        detail, remedy = f"reports {row['error']}", "remove the cause, and cycle its power"
    else:
        return None
    detail = f"id {wired.id} on {bus.port} {detail}"
    return Finding("failed", "actuators", wired.joint, detail, remedy)


def check_running(specs: Sequence[BusSpec], clock_path: str, clock: Clock) -> Iterator[Finding]:
    """All buses at once and unpowered, in the processes that the driver uses."""
    findings: list[Finding] = []
    with ExitStack() as stack:
        buses = [
            stack.enter_context(closing(BusProcess(spec, clock_path, clock))) for spec in specs
        ]
        for bus in buses:
            try:
                bus.wait_until_open()
                findings += _judge(bus.spec, bus.wait(0.02), bus.wait(MEASURE))
            except OlafError as error:
                findings.append(Finding("failed", "rate", bus.spec.name, str(error), _CABLES))
    return iter(findings)


def _judge(spec: BusSpec, first: Report, last: Report) -> Iterator[Finding]:
    reads = max(last.cycles - first.cycles, 1) * len(spec.axes)
    lost = (sum(a.errors for a in last.actuators) - sum(a.errors for a in first.actuators)) / reads
    detail = f"{last.rate:.0f} of {spec.rate:g} Hz, {100 * lost:.1f} % of replies lost"
    remedy = (
        "set the adapter's latency_timer to 1 ms, and stop other work on this computer; "
        "if the adapter can do no more, split the bus or lower its rate in the wiring file"
    )
    if last.rate < spec.min_rate:
        detail += f"; arming needs {spec.min_rate:g} Hz"
        yield Finding("failed", "rate", spec.name, detail, _CABLES if lost > MOST_LOST else remedy)
    elif lost > MOST_LOST or last.rate < SLOW * spec.rate:
        yield Finding("warning", "rate", spec.name, detail, _CABLES if lost > MOST_LOST else remedy)
    else:
        yield Finding("ok", "rate", spec.name, detail)
    if last.fault:  # what it then says of the pose may only follow from this
        yield Finding("failed", "actuators", spec.name, last.fault, _CABLES)
        return
    for axis, state in zip(spec.axes, last.actuators, strict=True):
        place = f"{spec.place(axis)}: "
        why = next((text.removeprefix(place) for text in last.unready if place in text), "")
        if "rest pose" in why:
            remedy = "sit him in the rest pose; if he is in it, calibrate this joint again"
            yield Finding("failed", "pose", axis.joint, why, remedy)
        elif why and (axis.angle is not None or math.isnan(state.angle)):
            yield Finding("failed", "actuators", axis.joint, why, _CABLES)


def check_battery(battery: BatteryWiring | None, rows: list[Row], whole: bool) -> Iterator[Finding]:
    """`whole` is whether every bus was read."""
    volts = [row["voltage_v"] for row in rows if row.get("voltage_v") is not None]
    if battery is None:
        remedy = "add `battery` to the wiring file, unless he runs on a supply"
        yield Finding("warning", "battery", "none", "he will not rest when it runs down", remedy)
    elif battery.source == "servos" and volts:
        detail = f"{min(volts):g} V; he rests at {battery.low:g} V"
        if min(volts) > battery.low:
            yield Finding("ok", "battery", "servos", detail)
        else:
            yield Finding(
                "failed", "battery", "servos", detail, "charge it, or correct battery.low"
            )
    elif battery.source == "servos" and whole:
        remedy = "publish battery_state, and set battery.source to topic"
        yield Finding("failed", "battery", "servos", "no actuator reports a voltage", remedy)
