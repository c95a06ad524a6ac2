// The feet from above, with forward up: support polygon, centre of pressure and centre of mass.

import { $, set, svg } from "../dom.js";

const flat = ([forward, left]) => [-left, -forward];
const points = (rows) => rows.join(" ");

export function floor() {
  let walk, size;
  const support = svg("polygon", { id: "support", class: "support" });
  const soles = [svg("polygon"), svg("polygon")];
  const trace = svg("g");
  const centre = svg("circle", { class: "centre" });
  const pressure = svg("circle", { id: "pressure" });
  $("floor").append(support, ...soles, trace, centre, pressure);
  const dot = (element, point, radius) => {
    const [cx, cy] = flat(point);
    return set(element, { cx, cy, r: radius * size });
  };

  return {
    show(preview) {
      walk = preview;
      size = 1.1 * Math.max(...walk.soles.flat(2).flatMap(([x, y]) => [Math.abs(x), Math.abs(y)]));
      set($("floor"), { viewBox: `${-size} ${-size} ${2 * size} ${2 * size}` });
      const outside = walk.pressure.filter((_, i) => walk.margin[i] < 0);
      trace.replaceChildren(
        svg("polygon", { class: "trace", points: points(walk.pressure.map(flat)) }),
        ...outside.map((point) => dot(svg("circle", { class: "outside" }), point, 0.015)),
      );
    },
    play(frame) {
      set(support, { points: points(walk.support[frame].map(flat)) });
      soles.forEach((sole, side) => set(sole, {
        points: points(walk.soles[frame][side].map(flat)),
        class: walk.contact[frame][side] ? "sole down" : "sole",
      }));
      dot(centre, walk.centre[frame], 0.03);
      set(dot(pressure, walk.pressure[frame], 0.04), { class: walk.margin[frame] < 0 ? "outside" : "pressure" });
    },
  };
}
