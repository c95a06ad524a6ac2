// A sample's four contact events, on a time line that begins as the right foot lands.

import { clamp, draggable, html, round, svg } from "./dom.js";
import { box, slider } from "./inputs.js";

const WIDTH = 416, HEIGHT = 44, START = 34;
const GAP = 0.02; // s, the least between two events
const EVENTS = ["left_off", "left_on", "right_off", "right_on"];

const named = (times) => Object.fromEntries(EVENTS.map((name, i) => [name, round(times[i])]));

// Both steps stay the same: a landing sets their length, and a lift-off the double support.
function moveBoth(times, index, time) {
  let [support, step] = [times[0], times[3] / 2];
  if (index % 2) step = Math.max(index === 1 ? time : time / 2, support + GAP);
  else support = clamp(index === 0 ? time : time - step, GAP, step - GAP);
  return [support, step, step + support, 2 * step];
}

function moveOne(times, index, time) {
  return times.with(index, clamp(time, (times[index - 1] ?? 0) + GAP, (times[index + 1] ?? Infinity) - GAP));
}

function stretch(times, cycle) {
  let time = 0;
  return times.map((each, i) => (time += Math.max(GAP, round(((each - (times[i - 1] ?? 0)) * cycle) / times[3]))));
}

export function timing(mirrored, change, ...extras) {
  let times = [], scale = 1;
  const move = (index, time, gesture) => change(named((mirrored() ? moveBoth : moveOne)(times, index, time)), gesture);
  const picture = svg("svg", { id: "timeline", viewBox: `0 0 ${WIDTH} ${HEIGHT}` });
  const dragging = draggable(
    picture,
    (index, { x }, gesture) => move(index, round((Math.min(x, WIDTH) - START) / scale, 2), gesture),
    () => show(named(times)),
  );
  const cycle = slider(
    { label: "Cycle", unit: "s", min: 0.2, max: 1.6, step: 0.01 },
    (length, gesture) => change(named(stretch(times, length)), gesture), ...extras,
  );
  const boxes = EVENTS.map((name, i) => box(name.replace("_", " "), (time) => move(i, time)));
  const labelled = boxes.map((each, i) => html("label", { class: "faint" }, `${EVENTS[i].replace("_", " ")} `, each.element));
  const element = html("div", {}, cycle.element, picture, html("div", { class: "row events" }, ...labelled));

  function show(events) {
    times = EVENTS.map((name) => events[name]);
    if (!dragging()) scale = (WIDTH - START) / (1.3 * times[3]);
    cycle.show(times[3]);
    boxes.forEach((each, i) => each.show(times[i]));
    const x = (time) => START + time * scale;
    picture.replaceChildren(...["left", "right"].flatMap((side, row) => {
      const [y, off, on] = [4 + 19 * row, times[2 * row], times[2 * row + 1]];
      return [
        svg("text", { x: 4, y: y + 12 }, side),
        svg("line", { class: "zero", x1: x(0), x2: x(times[3]), y1: y + 16, y2: y + 16 }),
        svg("rect", { class: side, x: x(off), width: x(on) - x(off), y, height: 17 }),
        svg("text", { x: x((off + on) / 2), y: y + 12, "text-anchor": "middle" }, "swing"),
        ...[off, on].map((time, i) =>
          svg("rect", { class: "handle sideways", "data-index": 2 * row + i, x: x(time) - 2, y, width: 4, height: 17 })),
      ];
    }));
  }
  return { element, show };
}
