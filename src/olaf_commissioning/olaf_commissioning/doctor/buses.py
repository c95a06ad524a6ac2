"""The checks of ports, actuators, bus rates, pose and battery."""

import math
import re
from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace

from olaf_commissioning.doctor.finding import Finding
from olaf_commissioning.ports import PortError
from olaf_commissioning.scan import Row, find_actuators
from olaf_core.errors import OlafError
from olaf_hardware.bus_messages import BusReport, BusSpec
from olaf_hardware.bus_process import BusProcess
from olaf_hardware.clock import Clock
from olaf_hardware.port import latency_timer, latency_timer_path
from olaf_hardware.rate_meter import SLOW
from olaf_hardware.wiring import BatteryWiring, WiredActuator, WiredBus

MEASURE = 0.6  # s, which holds a whole window of the rate meter
MOST_LOST = 0.01  # of the replies

_CABLES = "check the cables, the ground wire and the termination"


def check_bus(bus: WiredBus, clock: Clock) -> Generator[Finding, None, list[Row]]:
    """Check one bus's port, and scan it. Returns the scan's rows if every actuator is healthy."""
    ids = {each.id for each in bus.actuators}
    try:
        rows = find_actuators(bus.port, bus.protocol, [bus.baud], clock)
        if ids - {row["id"] for row in rows} and bus.protocol.bauds:
            rows = find_actuators(bus.port, bus.protocol, [bus.baud, *bus.protocol.bauds], clock)
    except PortError as error:
        yield Finding("failed", "port", bus.name, error.problem, error.remedy)
        return []
    yield Finding("ok", "port", bus.name, f"{bus.port} at {bus.baud} baud")
    latency = latency_timer(bus.port)
    if latency is not None and latency > 1:
        detail = f"its adapter's latency_timer holds replies back for {latency} ms"
        remedy = f"run `echo 0 | sudo tee {latency_timer_path(bus.port)}`, or add a udev rule"
        yield Finding(
            "failed" if bus.carries_body else "warning", "latency", bus.name, detail, remedy
        )
    elif latency is not None:
        yield Finding("ok", "latency", bus.name, f"{latency} ms")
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
    elif (model := row.get("model") or wired.model) not in (wired.model, _unrated(wired.model)):
        detail, remedy = f"is {model}, not {wired.model}", "correct its model in the wiring file"
    elif row.get("error"):
        detail, remedy = f"reports {row['error']}", "remove the cause, and cycle its power"
    else:
        return None
    detail = f"id {wired.id} on {bus.port} {detail}"
    return Finding("failed", "actuators", wired.joint, detail, remedy)


def _unrated(model: str) -> str:
    """Without the voltage that ends a variant's name, which a servo cannot tell of itself."""
    return re.sub(r"-[\d.]+V$", "", model)


def check_running(
    scans: Mapping[BusSpec, list[Row]], clock_path: str, clock: Clock
) -> Iterator[Finding]:
    """Run the scanned buses at once in the driver's own processes, unpowered and read-only."""
    findings: list[Finding] = []
    with ExitStack() as stack:
        buses = [
            stack.enter_context(
                closing(BusProcess(replace(spec, read_only=True), clock_path, clock))
            )
            for spec in scans
        ]
        for bus, found in zip(buses, scans.values(), strict=True):
            ids = {axis.id for axis in bus.spec.axes}
            rows = {r["id"]: r for r in found if r["id"] in ids and r["baud"] == bus.spec.baud}
            findings += _check_settings(bus.spec, rows)
            try:
                bus.wait_until_open()
                findings += _judge(bus.spec, rows, bus.wait(0.02), bus.wait(MEASURE))
            except OlafError as error:
                findings.append(Finding("failed", "rate", bus.spec.name, str(error), _CABLES))
    return iter(findings)


def _check_settings(spec: BusSpec, rows: dict[int, Row]) -> Iterator[Finding]:
    """What the driver will store in the servos, and stored limits that it leaves in their way."""
    ids_by_change: dict[str, list[str]] = {}
    for axis in spec.axes:
        row = rows[axis.id]
        if changes := ", ".join(f"{k} {v}" for k, v in row.get("would_store", {}).items()):
            ids_by_change.setdefault(changes, []).append(str(axis.id))
        if (limit := row.get("torque_limit_nm", math.inf) * axis.ratio) < 0.98 * axis.max_torque:
            detail = f"its servo is limited to {limit:g} N·m, of the joint's {axis.max_torque:g}"
            remedy = "lower the joint's max_torque, or raise the servo's current and PWM limits"
            yield Finding("warning", "settings", axis.joint, detail, remedy)
    for changes, ids in ids_by_change.items():
        detail = f"nothing was stored; the driver will store {changes} in id {', '.join(ids)}"
        yield Finding("ok", "settings", spec.name, detail)


def _judge(
    spec: BusSpec, rows: dict[int, Row], first: BusReport, last: BusReport
) -> Iterator[Finding]:
    reads = max(last.cycles - first.cycles, 1) * len(spec.axes)
    lost = (sum(a.errors for a in last.actuators) - sum(a.errors for a in first.actuators)) / reads
    detail = f"{last.rate:.0f} of {spec.rate:g} Hz, {100 * lost:.1f} % of replies lost"
    # Return delays that the driver will remove slow only this check.
    delayed = (row for row in rows.values() if "return_delay" in row.get("would_store", ()))
    delays, rate = sum(row.get("return_delay_us", 0) for row in delayed) / 1e6, last.rate
    if delays and 0 < rate < SLOW * spec.rate:
        rate = 1 / max(1 / rate - delays, 1 / spec.rate)
        detail += f"; about {rate:.0f} Hz once the driver has removed the return delays"
    remedy = (
        "set the adapter's latency_timer to 0, and stop other work on this computer; "
        "if the adapter can do no more, split the bus or lower its rate in the wiring file"
    )
    if rate < spec.min_rate:
        detail += f"; arming needs {spec.min_rate:g} Hz"
        yield Finding("failed", "rate", spec.name, detail, _CABLES if lost > MOST_LOST else remedy)
    elif lost > MOST_LOST or rate < SLOW * spec.rate:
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
            yield Finding("failed", "actuators", axis.joint, why, "correct that, and check again")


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
