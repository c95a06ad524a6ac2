// The two sticks, moved by touch, mouse, keys or a gamepad. Each springs back when it is let go.
// Walk is forward, left and turn; gaze is left, up and roll. Each runs from -1 to 1.

import { character } from "../character.js";
import { $, clamp, isTyping, round } from "../dom.js";

const { dead_zone: DEAD_ZONE, stroll: STROLL } = character.gamepad;
// As in `olaf teleop`, and by the key's place, so that other layouts keep the shape.
const KEYS = {
  walk: { KeyW: [1, 0, 0], KeyS: [-1, 0, 0], KeyA: [0, 0, 1], KeyD: [0, 0, -1], KeyQ: [1, 0, 1], KeyE: [1, 0, -1], KeyZ: [0, 1, 0], KeyC: [0, -1, 0] },
  gaze: { ArrowLeft: [1, 0, 0], ArrowRight: [-1, 0, 0], ArrowUp: [0, 1, 0], ArrowDown: [0, -1, 0], Comma: [0, 0, -1], Period: [0, 0, 1] },
};
// How a stick's travel, to the right and up, and its left button map to the three axes.
const LAYOUT = {
  walk: { axes: (x, y) => [y, 0, -x], travel: ([forward, , turn]) => [-turn, forward], left: [0, 1, 0] },
  gaze: { axes: (x, y) => [-x, y, 0], travel: ([left, up]) => [-left, up], left: [0, 0, -1] },
};
const KNOB_TRAVEL = 70; // % of the knob's own width

export const beyondDeadZone = (value) => Math.sign(value) * clamp((Math.abs(value) - DEAD_ZONE) / (1 - DEAD_ZONE), 0, 1);

export class Hands {
  #held = new Map(); // by whatever holds it: the stick's name, and the three values
  onLetGo = () => {};
  #grips = new Set(); // the pointers that have come down since it last let go
  #shift = false;
  #changed;

  // `changed()` is called as soon as a stick leaves or regains its rest.
  constructor(changed) {
    this.#changed = changed;
    for (const [name, { axes, left }] of Object.entries(LAYOUT)) {
      const stick = $(name).querySelector(".stick");
      this.#grip(stick, name, ({ clientX, clientY }) => {
        const box = stick.getBoundingClientRect(), reach = 0.4 * box.width;
        const [x, y] = [clientX - box.x - box.width / 2, box.y + box.height / 2 - clientY];
        return axes(beyondDeadZone(x / reach), beyondDeadZone(y / reach));
      });
      $(name).querySelectorAll("button").forEach((button, side) => {
        const axis = left.findIndex(Boolean);
        button.hidden = !(name === "walk" ? character.ranges[axis].some(Boolean) : character.gazeAxes[axis]);
        this.#grip(button, name, () => left.map((value) => (side ? -value : value)));
      });
    }
    addEventListener("keydown", (event) => this.#key(event, true));
    addEventListener("keyup", (event) => this.#key(event, false));
    // A key or a finger that is lifted meanwhile would never be heard of.
    addEventListener("blur", () => this.letGo());
    addEventListener("contextmenu", (event) => (event.target.closest(".hand") ? event.preventDefault() : this.letGo()));
    document.addEventListener("visibilitychange", () => this.letGo());
  }

  get values() {
    const sum = (name) => [0, 1, 2].map((axis) => {
      let total = 0;
      for (const [holder, [stick, values]] of this.#held) {
        if (stick === name) total += values[axis] * (holder in KEYS.walk && !this.#shift ? STROLL : 1);
      }
      return round(clamp(total, -1, 1), 3);
    });
    return { walk: sum("walk"), gaze: sum("gaze") };
  }

  hold(holder, name, values) {
    const moving = () => String(Object.values(this.values).map((each) => each.some(Boolean)));
    const before = moving();
    if (values?.some(Boolean)) this.#held.set(holder, [name, values]);
    else this.#held.delete(holder);
    this.#moveKnobs();
    if (moving() !== before) this.#changed();
  }

  // Whatever is still held does nothing until it is taken up anew.
  letGo() {
    this.#grips.clear();
    this.onLetGo();
    for (const holder of [...this.#held.keys()]) this.hold(holder);
  }

  #moveKnobs() {
    for (const [name, values] of Object.entries(this.values)) {
      const [x, y] = LAYOUT[name].travel(values), scale = KNOB_TRAVEL / Math.max(Math.hypot(x, y), 1);
      $(name).querySelector(".knob").style.translate = `${x * scale}% ${-y * scale}%`;
    }
  }

  #grip(element, name, read) {
    const holder = ({ pointerId }) => `pointer ${pointerId}`;
    element.onpointerdown = (event) => {
      if (event.button) return;
      element.setPointerCapture(event.pointerId);
      this.#grips.add(event.pointerId);
      this.hold(holder(event), name, read(event));
    };
    element.onpointermove = (event) => this.#grips.has(event.pointerId) && this.hold(holder(event), name, read(event));
    element.onpointerup = element.onpointercancel = element.onlostpointercapture = (event) => {
      this.#grips.delete(event.pointerId);
      this.hold(holder(event));
    };
  }

  #key(event, down) {
    this.#shift = event.shiftKey;
    if (event.metaKey) return this.letGo(); // macOS reports no other key's release while it is down
    const name = Object.keys(KEYS).find((each) => event.code in KEYS[each]);
    const elsewhere = isTyping(event) || event.ctrlKey || event.altKey || (name === "gaze" && event.target.type === "range");
    if (!name || (down && elsewhere)) return this.#moveKnobs();
    event.preventDefault();
    if (!event.repeat) this.hold(event.code, name, down ? KEYS[name][event.code] : null);
  }
}
