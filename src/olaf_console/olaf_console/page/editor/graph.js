// The graph editor: a sample's swings, and one of its curves, against the time in its cycle.
// The splines come from the server, so they are the ones that the generator uses.

import { character } from "../character.js";
import { $, clamp, html, round, set, svg } from "../dom.js";
import { box, newGesture, SECONDS } from "./inputs.js";
import { addKey, keysOf, moveKey, partnered, removeKey, setArms, spread, SWING, symmetric } from "./keys.js";
import { say } from "./messages.js";
import { moved, named, timesOf, toPhase, toSeconds } from "./timing.js";

const LEFT = 50, RIGHT = 12, RULER = 18, LANE = 16, TOP = RULER + 2 * LANE + 14, BOTTOM = 12; // px
const SLOP = 4; // px of a drag that leave a time or a value as it was
const ROOM = 1.12; // times the cycle, so that its end can be dragged further
const [, LIFT, LAND] = character.eventPhases;

// Round values from `low` to `high`, at most `count` of them.
function ticks(low, high, count) {
  const least = (high - low) / Math.max(count, 2), power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((each) => each * power >= least), first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => round((first + i) * step, 6));
}

// `edit(change, gesture, all)` applies `change` to the selected sample, or to all of them.
// `playback` has the phase that is shown, and `seek(phase)`.
export function graph(edit, playback) {
  const plot = $("graph"), drawing = svg("g"), playhead = svg("line", { class: "playhead", y2: "100%" });
  let curve = "pelvis_roll", chosen = 0, sample, splines, savedSplines, drag = null;
  let width, height, span, low, high; // of the plot in px, and of its axes in s and in the file's unit

  const field = () => character.fields[curve];
  const keys = () => keysOf(sample, curve);
  const alike = () => $("mirror").checked;
  const bothArms = () => alike() && partnered(sample, curve);
  const x = (seconds) => LEFT + (seconds / span) * (width - LEFT - RIGHT);
  const y = (value) => TOP + ((high - value) / (high - low)) * (height - TOP - BOTTOM);
  const timeAt = (pixel) => ((pixel - LEFT) / (width - LEFT - RIGHT)) * span;
  const valueAt = (pixel) => high - clamp((pixel - TOP) / (height - TOP - BOTTOM), 0, 1) * (high - low);
  const timeOf = (place, shift = 0) => toSeconds(curve === SWING ? shift + LIFT + place * (LAND - LIFT) : place, timesOf(sample));
  const placeOf = (phase) => (curve === SWING ? (phase - LIFT) / (LAND - LIFT) : phase);
  const placeAt = (seconds) => placeOf(toPhase(seconds, timesOf(sample)));

  function apply(change, gesture = "") {
    chosen = change.chosen;
    edit((each) => setArms(each, curve, change.keys, bothArms()), gesture);
  }

  const move = (to) => apply(moveKey(curve, keys(), chosen, { ...keys()[chosen], ...to }, alike()));
  const remove = () => apply(removeKey(curve, keys(), chosen, alike()));

  function add(phase) {
    const place = round(placeOf(curve === SWING ? phase % 0.5 : phase)), line = splines[curve];
    const change = addKey(curve, keys(), { place, value: line[Math.round(place * (line.length - 1))] }, alike());
    if (change) apply(change);
    else say(`There is no room for a key there. A curve has up to 32, not too close together${curve === SWING ? ", within a swing" : ""}.`, "danger");
  }

  const channels = [SWING, ...Object.keys(character.mirrors)];
  $("channels").append(...channels.map((name) => html("button", {
    onclick() {
      [curve, chosen] = [name, 0];
      draw();
    },
  }, character.fields[name].label)));
  const time = box("Key time", SECONDS, (seconds) => move({ place: placeAt(seconds) }));
  const value = box("Key value", field(), (to) => move({ value: to }));
  const list = box("Values of all keys", field(), (values) => apply({
    keys: values.length === keys().length ? keys().map((key, i) => ({ ...key, value: values[i] })) : spread(curve, values),
    chosen: 0,
  }), true);
  const unit = html("span", { class: "faint" });
  const toAll = () => {
    const copied = keys(), both = bothArms();
    edit((each) => setArms(each, curve, copied, both), "", true);
  };
  $("key-tools").append(
    html("label", {}, "Key at", time.element, html("span", { class: "faint" }, "s")), value.element, unit,
    html("button", { onclick: () => add(playback.phase), title: "At the playhead. A double click adds one too" }, "Add key"),
    html("button", { onclick: remove, title: "Delete" }, "Delete key"), list.element,
    html("button", { class: "small", onclick: toAll, "aria-label": "Copy this curve to all samples", title: "Copy this curve to all samples" }, "all"),
  );
  plot.append(drawing, playhead);

  function fit() {
    const least = [SWING, "pelvis_height"].includes(curve) ? (curve === SWING ? 0.15 : 0.04) * character.standingHeight : 0.1;
    const values = [...keys().map((key) => key.value), ...splines[curve], ...(savedSplines?.[curve] ?? [])];
    high = Math.max(least, ...values.map((each) => 1.3 * Math.abs(each)));
    [low, span] = [curve === SWING ? 0 : -high, ROOM * sample.events.right_on];
  }

  function draw() {
    ({ width, height } = plot.getBoundingClientRect());
    if (!sample || !width) return;
    if (!drag) fit();
    const times = timesOf(sample), { scale, unit: name } = field(), all = keys();
    chosen = Math.min(chosen, all.length - 1);
    const line = (values, kind, shift) =>
      svg("polyline", { class: kind, points: values.map((each, i) => `${x(timeOf(i / (values.length - 1), shift))},${y(each)}`).join(" ") });
    const note = (text, kind, row) => svg("text", { class: kind, x: width - RIGHT, y: height - 6 - 14 * row, "text-anchor": "end" }, text);
    const even = character.partners[curve] ? partnered(sample, curve) : symmetric(curve, all);
    const saved = $("ghost").checked && savedSplines && String(savedSplines[curve]) !== String(splines[curve]);
    drawing.replaceChildren(
      svg("rect", { class: "ruler", width, height: RULER }),
      ...ticks(0, span, width / 70).flatMap((at) => [
        svg("line", { class: "rule", x1: x(at), x2: x(at), y1: RULER, y2: height }),
        svg("text", { x: x(at), y: 13, "text-anchor": "middle" }, `${at} s`),
      ]),
      ...ticks(low * scale, high * scale, (height - TOP) / 24).flatMap((at) => [
        svg("line", { class: at ? "rule" : "zero", x1: LEFT, x2: width, y1: y(at / scale), y2: y(at / scale) }),
        svg("text", { x: LEFT - 6, y: y(at / scale) + 4, "text-anchor": "end" }, name === "°" ? `${at}°` : `${at} ${name}`),
      ]),
      ...["left", "right"].flatMap((side, row) => {
        const [top, off, on] = [RULER + 3 + LANE * row, x(times[2 * row]), x(times[2 * row + 1])];
        return [
          svg("rect", { class: `band ${side}`, x: off, width: on - off, y: top, height }),
          svg("rect", { class: side, x: off, width: on - off, y: top, height: LANE - 2, rx: 3 }),
          svg("text", { class: "lane", x: (off + on) / 2, y: top + 11, "text-anchor": "middle" }, `${side} swing`),
          ...[off, on].map((at, i) => svg("rect", { class: "event", "data-event": 2 * row + i, x: at - 2, y: top, width: 4, height: LANE - 2 })),
        ];
      }),
      ...(saved ? [line(savedSplines[curve], "saved"), note("- - saved", "saved", 0)] : []),
      ...(even ? [] : [note("Left and right differ, so each key moves alone", "note", Number(Boolean(saved)))]),
      ...(curve === SWING ? [line(splines[curve], "twin", 0.5)] : []),
      line(splines[curve], "spline"),
      ...all.map((key, i) => svg("circle", { class: i === chosen ? "key chosen" : "key", "data-key": i, cx: x(timeOf(key.place)), cy: y(key.value), r: 5 })),
    );
    channels.forEach((each, i) => set($("channels").children[i], { "aria-pressed": each === curve }));
    time.show(timeOf(all[chosen].place));
    value.show(all[chosen].value, field());
    list.show(all.map((key) => key.value), field());
    unit.textContent = name;
    play();
  }

  function play() {
    const at = sample && width ? x(toSeconds(playback.phase, timesOf(sample))) : 0;
    set(playhead, { x1: at, x2: at });
  }

  function pointOf({ clientX, clientY }) {
    const { x: left, y: top } = plot.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }
  const phaseAt = (pixel) => clamp(toPhase(timeAt(pixel), timesOf(sample)), 0, 0.9999);

  // A drag works from the sample as it was at the start, and the axes stand still meanwhile.
  plot.onpointerdown = (event) => {
    const { key, event: index } = event.target.dataset;
    if (event.button || (key === undefined && index === undefined && !event.target.matches(".ruler"))) return;
    drag = { key, index, from: pointOf(event), keys: keys(), times: timesOf(sample), gesture: newGesture() };
    plot.setPointerCapture(event.pointerId);
    if (key !== undefined) chosen = Number(key);
    else if (index === undefined) playback.seek(phaseAt(drag.from[0]));
    draw();
  };
  plot.onpointermove = (event) => {
    if (!drag) return;
    const [across, down] = pointOf(event), [right, lower] = [across - drag.from[0], down - drag.from[1]];
    if (drag.key !== undefined) {
      const start = drag.keys[drag.key];
      const place = Math.abs(right) < SLOP || event.shiftKey ? start.place : placeAt(timeAt(x(timeOf(start.place)) + right));
      const to = Math.abs(lower) < SLOP / 2 ? start.value : round(valueAt(y(start.value) + lower));
      apply(moveKey(curve, drag.keys, Number(drag.key), { place, value: to }, alike()), drag.gesture);
    } else if (drag.index === undefined) playback.seek(phaseAt(across));
    else {
      const to = round(timeAt(Math.min(x(drag.times[drag.index]) + right, width)), 2);
      const times = Math.abs(right) < SLOP ? drag.times : moved(drag.times, Number(drag.index), to, alike());
      edit((each) => (each.events = named(times)), drag.gesture);
    }
  };
  plot.onlostpointercapture = () => {
    drag = null;
    draw();
  };
  plot.ondblclick = (event) => {
    const [across, down] = pointOf(event);
    if (down > TOP && !document.elementFromPoint(event.clientX, event.clientY).matches(".key")) add(phaseAt(across));
  };
  plot.onkeydown = (event) => {
    const key = keys()[chosen], up = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    const later = event.shiftKey && { ArrowRight: 1, ArrowLeft: -1 }[event.key], next = { "]": 1, "[": -1 }[event.key];
    if (up) move({ value: round(key.value + (up * (event.shiftKey ? 1 : 0.1)) / field().scale, 5) });
    else if (later) move({ place: placeAt(timeOf(key.place) + later * character.tick) });
    else if (next) chosen = (chosen + next + keys().length) % keys().length;
    else if (["Delete", "Backspace"].includes(event.key)) remove();
    else return;
    event.preventDefault();
    event.stopPropagation();
    draw();
  };
  new ResizeObserver(draw).observe(plot);
  $("ghost").addEventListener("change", draw);

  return {
    play,
    show(selected, curves, savedCurves) {
      [sample, splines, savedSplines] = [selected, curves, savedCurves];
      draw();
    },
  };
}
