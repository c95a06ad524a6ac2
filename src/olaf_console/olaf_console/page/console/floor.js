// The floor in the picture: marks and paths are drawn on it, and visitors are dragged across it.

import { $, round, set } from "../dom.js";
import { THREE } from "../three.js";
import { picture } from "./stage.js";

const UNIT = picture.radius; // m, about half his height
const SPACING = 0.25 * UNIT; // between two points of a path
const MOST_POINTS = 500;
const AIM = 12; // px of dragging, beyond which a mark has a heading
const DRAG_PERIOD = 50; // ms
const COLOURS = { drawing: 0xffffff, walking: 0xffd54a, arrived: 0x7dffb0, ended: 0xff7a6e };

const odom = new THREE.Group(), crowd = new THREE.Group(), sketch = new THREE.Group();
picture.world.add(odom, crowd, sketch);
let tool = "orbit", stroke = null, shown = {}, command = () => {};

const redraw = () => $("shown").checked && picture.redraw();

// Fills `group` with a ribbon through `points`, a ring at the last, and an arrow for the heading.
function drawRoute(group, points, heading, colour) {
  for (const part of [...group.children]) {
    part.removeFromParent().geometry.dispose();
    part.material.dispose();
  }
  if (!points.length) return;
  const corners = points.slice(1).flatMap(([x, y], i) => {
    const [u, v] = points[i], across = new THREE.Vector2(v - y, x - u).setLength(0.035 * UNIT);
    const [a, b, c, d] = [[u, v, 1], [u, v, -1], [x, y, 1], [x, y, -1]].map(([p, q, side]) => [p + side * across.x, q + side * across.y, 0]);
    return [a, b, c, b, d, c].flat();
  });
  const ends = [new THREE.RingGeometry(0.2 * UNIT, 0.28 * UNIT, 24)];
  if (heading !== null) ends.push(new THREE.CircleGeometry(0.2 * UNIT, 3).translate(0.42 * UNIT, 0, 0).rotateZ(heading));
  const ribbon = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(corners, 3));
  for (const geometry of [ribbon, ...ends.map((end) => end.translate(...points.at(-1), 0))]) {
    const material = new THREE.MeshBasicMaterial({ color: colour, depthWrite: false, side: THREE.DoubleSide });
    group.add(Object.assign(new THREE.Mesh(geometry, material), { renderOrder: -1 }));
  }
}

// Seen through, since a visitor is far taller than he is, and often in front of the camera.
const CLOTH = new THREE.MeshLambertMaterial({ color: 0xb388ff, transparent: true, opacity: 0.6 });
const TRUNK = new THREE.CylinderGeometry(0.17, 0.12, 1, 12).translate(0, 0.5, 0).rotateX(Math.PI / 2);
const HEAD = new THREE.SphereGeometry(0.11, 12, 8);
const NOSE = new THREE.ConeGeometry(0.05, 0.14, 8).rotateZ(-Math.PI / 2).translate(0.15, 0, 0);

function drawVisitors(visitors) {
  for (const extra of crowd.children.slice(visitors.length)) extra.removeFromParent();
  visitors.forEach(([x, y, heading, height], i) => {
    if (!crowd.children[i]) crowd.add(new THREE.Group().add(...[TRUNK, HEAD, NOSE].map((shape) => new THREE.Mesh(shape, CLOTH))));
    const visitor = crowd.children[i], [trunk, head, nose] = visitor.children;
    visitor.position.set(x, y, 0);
    visitor.rotation.z = heading;
    trunk.scale.z = Math.max(height - 0.13, 0.01);
    head.position.z = nose.position.z = height;
  });
}

// The link keeps each value until it changes.
export function showFloor(state) {
  const changed = (key) => state[key] !== shown[key];
  if (changed("visitors")) drawVisitors(state.visitors);
  if (changed("goal")) {
    const { points, heading } = state.goal, pairs = points.flatMap((x, i) => (i % 2 ? [] : [[x, points[i + 1]]]));
    drawRoute(odom, pairs, heading, COLOURS[state.goal.state]);
  }
  odom.position.set(state.odom[0], state.odom[1], 0);
  odom.rotation.z = state.odom[2];
  if (changed("visitors") || changed("goal")) redraw();
  shown = { ...state };
}

// Each kind of stroke has `move(event)`, and `finish(event)` for when it is not given up.
function dragVisitor(event) {
  const [hit] = shown.offers?.visitors ? picture.ray(event).intersectObject(crowd) : [];
  if (!hit) return null;
  const grabbed = picture.world.worldToLocal(hit.point), offset = hit.object.parent.position.clone().sub(grabbed);
  let sent = -Infinity;
  const send = (place, now) => {
    sent = now.timeStamp;
    if (place) command("move_visitor", "", now, { points: [[round(place.x, 3), round(place.y, 3)]] });
  };
  const finish = (now) => send(picture.pointAt(now, grabbed.z)?.add(offset), now);
  send(hit.object.parent.position, event); // the simulator takes hold of the one that is nearest
  event.stopPropagation();
  return { move: (now) => now.timeStamp - sent >= DRAG_PERIOD && finish(now), finish };
}

function drawStroke(event) {
  const first = tool === "orbit" ? null : picture.pointAt(event);
  if (!first) return null;
  const points = [[first.x, first.y]];
  let heading = null;
  const move = (now, least = SPACING) => {
    const place = picture.pointAt(now), [x, y] = points.at(-1);
    if (place && tool === "mark") {
      const aimed = Math.hypot(now.clientX - event.clientX, now.clientY - event.clientY) > AIM;
      heading = aimed ? Math.atan2(place.y - y, place.x - x) : null;
    } else if (place && points.length < MOST_POINTS && Math.hypot(place.x - x, place.y - y) >= least) {
      points.push([place.x, place.y]);
    }
    drawRoute(sketch, points, heading, COLOURS.drawing);
    redraw();
  };
  move(event);
  const finish = (now) => {
    move(now, SPACING / 3);
    command("walk_to", "", now, { points: points.map((point) => point.map((part) => round(part, 3))), heading });
  };
  return { move, finish };
}

function endStroke() {
  stroke = null;
  drawRoute(sketch, []);
  redraw();
}

// `send(name, words, event, more)` gives a command to the robot.
export function watchFloor(send) {
  command = send;
  const element = $("picture");
  element.addEventListener("pointerdown", (event) => {
    if (stroke) return endStroke(); // a second finger, which zooms
    if (event.button || event.target.tagName !== "CANVAS") return;
    stroke = dragVisitor(event) ?? drawStroke(event);
    if (!stroke) return;
    stroke.pointer = event.pointerId;
    event.target.setPointerCapture(event.pointerId);
  }, { capture: true });
  element.addEventListener("pointermove", (event) => stroke?.pointer === event.pointerId && stroke.move(event));
  element.addEventListener("pointerup", (event) => {
    if (stroke?.pointer !== event.pointerId) return;
    // Letting go outside the picture takes it back.
    if (element.contains(document.elementFromPoint(event.clientX, event.clientY))) stroke.finish(event);
    endStroke();
  }, { capture: true });
  element.addEventListener("pointercancel", endStroke);
  addEventListener("blur", endStroke);
  addEventListener("keydown", (event) => ["Escape", "Space"].includes(event.code) && endStroke(), { capture: true });

  for (const button of $("tools").children) {
    button.onclick = () => {
      const orbited = tool === "orbit";
      element.dataset.tool = tool = button.dataset.tool;
      for (const each of $("tools").children) set(each, { "aria-pressed": each === button });
      picture.orbits = tool === "orbit";
      if (orbited !== (tool === "orbit")) picture.look(orbited ? "above" : "corner");
      if (!$("shown").checked && tool !== "orbit") $("shown").click();
    };
  }
}
