// The figures of a walk, and the limits that it exceeds.

import { $, html, round } from "./dom.js";

const KINDS = { range: "Range", speed: "Speed", torque: "Torque" };

export function showUse(character, walk) {
  const [least, most] = [Math.min(...walk.load), Math.max(...walk.load)];
  $("figures").textContent =
    `Cycle ${walk.cycle.toFixed(2)} s. The floor carries ${least.toFixed(2)} to ${most.toFixed(2)} of` +
    ` the weight, and needs a friction of ${walk.friction.toFixed(2)}.`;
  $("use").replaceChildren(...Object.entries(KINDS).map(([kind, name]) => {
    const value = Math.max(...walk.use[kind]);
    return html(
      "div", { class: value > 1 ? "row limit" : "row" },
      html("span", { class: "name" }, name),
      html("meter", { value, low: 0.9, high: 0.999, optimum: 0, "aria-label": name }),
      `${Math.round(100 * value)} % ${character.joints[walk.use[kind].indexOf(value)].name}`,
    );
  }));
}

// A click on a finding calls `visit` with it.
export function showFindings(list, findings, visit, withVelocity = false) {
  const items = findings.map((finding) => {
    const [forward, left, turn] = finding.velocity.map((value) => round(value, 2));
    const place = withVelocity ? ` (forward ${forward}, left ${left}, turn ${turn})` : "";
    const button = html("button", { title: "Show it", onclick: () => visit(finding) }, finding.text + place);
    return html("li", { class: finding.limit ? "limit" : "warning" }, button);
  });
  if (!findings.some((finding) => finding.limit)) {
    items.unshift(html("li", { class: "fine" }, "Within reach, range, speed and torque"));
  }
  list.replaceChildren(...items);
}
