"""What the operator can do next, and why each other control cannot act."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Tone = Literal["idle", "good", "busy", "danger"]

_POSE_CHECK = "See that each joint is where the picture has it, then press Confirm pose."


@dataclass(frozen=True)
class Circumstances:
    """The fields of `status`, and what else is known. An empty mode means that none is coming."""

    mode: str = ""
    upright: bool = False
    alarm: bool = False
    blocked: bool = False
    awaits_confirmation: bool = False
    objections: str = ""  # to arming, in the supervisor's words
    lying: bool = False
    simulated: bool = False  # or emulated
    restarts: bool = False  # he can be put back at the start, which emulated hardware cannot
    on_his_way: bool = False  # to a mark
    show: str = ""  # that is running
    waiting: str = ""  # the cue at which it waits for Go
    can_rise: bool = False  # he could get up from the floor, once any fault is reset


class Advice(NamedTuple):
    title: str
    tone: Tone
    text: str
    action: str = ""  # the service to offer beside it


def advise(now: Circumstances) -> Advice:
    title = now.mode.capitalize()
    if not now.mode:
        return Advice("No status", "danger", "The robot's supervisor is not reporting.")
    if now.alarm:
        return Advice("Alarm", "danger", "Take hold of him, then lift him or press Rest.", "rest")
    if now.blocked:
        return Advice(title, "busy", "Something is in his way. Steer him away from it.")
    if now.upright and now.waiting:
        return Advice(title, "busy", f"The show waits for Go: {now.waiting}", "go")
    if now.upright:
        return Advice(title, "good", "Steer with the Walk stick, or W A S D.")
    if now.mode == "arming" and now.lying:
        return Advice(title, "busy", "He is getting up. Stand clear. Stop powers him off.")
    if now.mode == "arming":
        return Advice(title, "busy", "He is standing up. Stop sits him down again.")
    if now.mode == "resting":
        return Advice(title, "busy", "He is sitting down, and will then power off.")

    faulted = now.mode == "fault"
    tone: Tone = "danger" if faulted else "idle"
    if now.lying and now.can_rise and faulted:
        return Advice(title, tone, "He is lying down. Press Reset, and then Get up.", "reset")
    if now.lying and now.can_rise:
        return Advice(title, tone, "He is lying down. Stand clear, and press Get up.", "rise")
    if now.restarts and (faulted or now.lying or now.objections):
        return Advice(title, tone, "Press Back to start to stand him up.", "sim/reset")
    if now.lying and now.simulated:
        return Advice(title, tone, "He is lying down. Start the emulated robot again.")
    if now.lying:
        return Advice(title, tone, "He is lying down. Sit him upright by hand.")
    if faulted:
        return Advice(title, tone, "Remove the cause, then press Reset.", "reset")
    if now.awaits_confirmation:
        return Advice(title, tone, _POSE_CHECK, "confirm_pose")
    if now.objections:
        return Advice(title, tone, f"He cannot be armed yet: {now.objections}.")
    return Advice(title, tone, "Press Arm to stand him up.", "arm")


def obstacles(now: Circumstances) -> dict[str, str]:
    """By control, why it cannot act. Nothing stands in the way of the emergency stop."""
    off, faulted = now.mode == "off", now.mode == "fault"
    state = "He is in fault" if faulted else f"He is {now.mode}" if now.mode else "No status"
    lying = "He is lying down"
    unconfirmed = "Confirm his pose first" if now.awaits_confirmation else now.objections
    on_his_feet = "" if now.upright else "He is not on his feet"
    found = {
        "walk": "He must rest" if now.alarm else on_his_feet,
        "walk_to": "He must rest" if now.alarm else on_his_feet,
        "cancel_walk": "" if now.on_his_way else "He is not on his way to a mark",
        "run_show": "Stop the show that is running first" if now.show else on_his_feet,
        "go": "" if now.waiting else "No show is waiting",
        "stop_show": "" if now.show else "No show is running",
        "gaze": on_his_feet,
        "play": on_his_feet,
        "stop": "" if now.mode == "arming" else on_his_feet,
        "say": state if faulted else "",
        "sound": state if faulted else "",
        "rest": "" if now.upright or now.mode == "arming" else state,
        "confirm_pose": "" if off else state,
        "arm": lying if now.lying else state if not off else unconfirmed,
        "rise": state if not off else "" if now.can_rise else "He cannot get up by himself",
        # While he is off, it clears a driver's fault, which is among the objections.
        "reset": "" if faulted or (off and now.objections) else "There is no fault",
    }
    if now.lying and now.restarts and not now.can_rise:
        found["reset"] = lying
    return {control: reason for control, reason in found.items() if reason}
