// One curve of a sample, with knots to drag. The spline through them comes from the server.

import { clamp, draggable, html, points, round, set, svg } from "./dom.js";
import { box } from "./inputs.js";

const WIDTH = 416, HEIGHT = 62, EDGE = 8, MOST_KNOTS = 32;
const SWINGS = [["left", 0.1, 0.5], ["right", 0.6, 1]]; // in the shared phase

const across = (share) => EDGE + share * (WIDTH - 2 * EDGE);

// `span` is the least that the axis shows. `mirror` is the sign with which the second step repeats
// the first, or 0 for a curve over one swing. `change` gets the knots and a gesture.
export function curve({ label, unit, span, mirror }, mirrored, change, ...extras) {
  let knots = [], spline = [], top = span;
  const bottom = () => (mirror ? -top : 0);
  const place = (i, count) => (mirror ? i / count : (i + 1) / (count + 1));
  const height = (value) => EDGE + ((top - value) / (top - bottom())) * (HEIGHT - 2 * EDGE);

  const bands = (mirror ? SWINGS : []).map(([side, from, to]) =>
    svg("rect", { class: side, x: across(from), width: across(to) - across(from), height: HEIGHT, opacity: 0.6 }));
  const drawing = svg("g");
  const playhead = svg("line", { class: "playhead", y2: HEIGHT });
  const picture = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "data-curve": label }, ...bands, playhead, drawing);

  const dragging = draggable(picture, (index, { y }, gesture) => {
    const value = top - ((y - EDGE) / (HEIGHT - 2 * EDGE)) * (top - bottom());
    const moved = knots.with(index, round(clamp(value, bottom(), top)));
    if (mirror && mirrored() && moved.length % 2 === 0) {
      moved[(index + moved.length / 2) % moved.length] = mirror * moved[index];
    }
    change(moved, gesture);
  }, () => show(knots, spline));

  // A cycle's curve keeps an even count, so that each knot has its twin in the other step.
  const resample = (more) => {
    const even = more > 0 ? Math.max(4, knots.length + 2 - (knots.length % 2)) : knots.length - 2 + (knots.length % 2);
    const count = clamp(mirror ? even : knots.length + more, 1, MOST_KNOTS);
    const at = (i) => spline[Math.round(place(i, count) * (spline.length - 1))];
    change(Array.from({ length: count }, (_, i) => round(at(i))));
  };
  const button = (sign, more, title) =>
    html("button", { class: "small", title, "aria-label": `${label}: ${title}`, onclick: () => resample(more) }, sign);
  const text = box(label, change, true);
  const element = html("div", {}, html(
    "div", { class: "row" },
    html("span", { class: "name" }, label), text.element, button("−", -1, "fewer knots"), button("+", 1, "more knots"), ...extras,
  ), picture);

  function show(newKnots, newSpline) {
    [knots, spline] = [newKnots, newSpline];
    if (!dragging()) top = Math.max(span, ...knots.map((knot) => 1.3 * Math.abs(knot)));
    text.show(knots);
    drawing.replaceChildren(
      svg("line", { class: "zero", x1: 0, x2: WIDTH, y1: height(0), y2: height(0) }),
      svg("text", { x: WIDTH - 3, y: 11, "text-anchor": "end" }, `${mirror ? "±" : "to "}${Number(top.toPrecision(2))} ${unit}`),
      svg("polyline", { class: "spline", points: points(spline.map((value, i) => [across(i / (spline.length - 1)), height(value)])) }),
      ...knots.map((knot, i) =>
        svg("circle", { class: "handle", "data-index": i, cx: across(place(i, knots.length)), cy: height(knot), r: 4 })),
    );
  }

  function play(phase) {
    const x = across(mirror ? phase : Math.max(0, ((phase % 0.5) - 0.1) / 0.4));
    set(playhead, { x1: x, x2: x });
  }
  return { element, show, play };
}
