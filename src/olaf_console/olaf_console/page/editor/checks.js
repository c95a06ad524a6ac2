// The figures of a walk, and the limits that it exceeds.

import { character } from "../character.js";
import { $, fill, html } from "../dom.js";
import { AXES } from "./inputs.js";

const KINDS = { range: "Range", speed: "Speed", torque: "Torque" };

export function showUse(walk) {
  const [least, most] = [Math.min(...walk.load), Math.max(...walk.load)];
  $("figures").textContent =
    `Cycle ${walk.cycle.toFixed(2)} s. The floor carries ${least.toFixed(2)} to ${most.toFixed(2)} of` +
    ` the weight, and needs a friction of ${walk.friction.toFixed(2)}.`;
  $("use").replaceChildren(...Object.entries(KINDS).map(([kind, name]) => {
    const value = Math.max(...walk.use[kind]);
    return html(
      "div", { class: "row", "data-tone": value > 1 ? "danger" : value > 0.9 ? "busy" : "good" },
      html("span", { class: "name" }, name), html("progress", { value, "aria-label": name }),
      `${Math.round(100 * value)} % ${character.joints[walk.use[kind].indexOf(value)].replaceAll("_", " ")}`,
    );
  }));
}

export function placeOf(velocity) {
  const parts = AXES.map(({ label, unit, scale }, i) => velocity[i] && `${label.toLowerCase()} ${Math.round(velocity[i] * scale)} ${unit}`);
  return parts.filter(Boolean).join(", ") || "in place";
}

// A click on a finding calls `visit` with it.
export function showFindings(list, findings, visit, withVelocity = false) {
  fill(list, findings, () => [
    ...(findings.some((finding) => finding.limit) ? [] : [html("li", { "data-tone": "good" }, "Within every limit")]),
    ...findings.map((finding) => html(
      "li", { "data-tone": finding.limit ? "danger" : "busy" },
      html("button", { title: "Show it", onclick: () => visit(finding) }, finding.text + (withVelocity ? ` (${placeOf(finding.velocity)})` : "")),
    )),
  ]);
}
