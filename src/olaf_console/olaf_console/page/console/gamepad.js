// A gamepad on the browser's own computer, by the character's `gamepad.yaml`.

import { character } from "../character.js";
import { $, write } from "../dom.js";
import { emergencyStop } from "./estop.js";
import { beyondDeadZone } from "./hands.js";

const PERIOD = 30; // ms
// The W3C's standard layout, under the names of the map.
const BUTTONS = ["a", "b", "x", "y", "lb", "rb", "lt", "rt", "back", "start", "ls", "rs", "up", "down", "left", "right", "guide"];
const AXES = ["left_x", "left_y", "right_x", "right_y"];
const PAIRS = { triggers: ["lt", "rt"], dpad_x: ["left", "right"], dpad_y: ["up", "down"] };

const map = character.gamepad;
const button = (pad, name) => pad.buttons[BUTTONS.indexOf(name)]?.value ?? 0;

// Left and up are positive.
function axis(pad, name) {
  if (name.startsWith("-")) return -axis(pad, name.slice(1));
  const value = name in PAIRS ? button(pad, PAIRS[name][0]) - button(pad, PAIRS[name][1]) : -pad.axes[AXES.indexOf(name)];
  return beyondDeadZone(value || 0);
}

// `command(name, words)` is called for each press of a button that has a job, or `nextGait()`.
export function watchGamepad(hands, command, nextGait) {
  let pressed = null, rested = false;
  // Some browsers go on giving a window that has lost the focus the pad's last values.
  hands.onLetGo = () => (rested = false);
  setInterval(() => {
    const pads = [...(navigator.getGamepads?.() ?? [])].filter((each) => each?.connected);
    const pad = document.hidden ? null : pads.find((each) => each.mapping === "standard");
    const absent = pads.length ? "This browser does not know the gamepad's layout." : "For a gamepad, press one of its buttons.";
    write($("pad"), pad ? `Gamepad: ${map.buttons.walk.toUpperCase()} is full speed, and ${map.buttons.estop.toUpperCase()} the emergency stop.` : absent);
    if (!pad) {
      if (pressed) for (const name of ["walk", "gaze"]) hands.hold(`pad ${name}`);
      [pressed, rested] = [null, false];
      return;
    }
    const pace = button(pad, map.buttons.walk) ? 1 : map.stroll;
    const walk = ["forward", "left", "turn"].map((job) => pace * axis(pad, map.walking[job]));
    // Roll is to his right, and the map's axes are to the left.
    const gaze = [axis(pad, map.head.left), axis(pad, map.head.up), -axis(pad, map.head.roll)];
    rested ||= ![...walk, ...gaze].some(Boolean); // a stick that is off rest as the pad appears may be stuck
    hands.hold("pad walk", "walk", rested ? walk : null);
    hands.hold("pad gaze", "gaze", rested ? gaze : null);

    const down = BUTTONS.filter((name) => button(pad, name) > 0.5);
    for (const name of down.filter((each) => !pressed?.includes(each))) {
      if (name === map.buttons.estop) emergencyStop();
      else if (!pressed) continue; // this press only woke the pad
      else if (name === map.buttons.cancel) command("cancel");
      else if (name === map.buttons.gait) nextGait();
      else if (Object.hasOwn(map.clips, name)) command("play", map.clips[name]);
    }
    pressed = down;
  }, PERIOD);
}
