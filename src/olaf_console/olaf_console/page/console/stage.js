// The live picture: his pose, the simulator's scene, and a camera that stays with him.

import { character } from "../character.js";
import { $ } from "../dom.js";
import { colour } from "../figure.js";
import { Picture } from "../picture.js";
import { THREE } from "../three.js";

const LAG = 0.3, TURN_LAG = 0.6; // s, long enough to leave out the sway of each step
const LEASH = 0.15; // of the framed radius, which he never gets further from the middle

let pose = null, scenery = [], boxes = [], heading = 0, started = false;
const centre = new THREE.Vector3();

export const picture = new Picture($("picture"), (seconds) => {
  const { torso } = picture.figure;
  if (pose) picture.figure.pose(pose);
  const middle = new THREE.Vector3(0, 0, picture.middle - character.standingHeight).applyQuaternion(torso.quaternion).add(torso.position);
  centre.sub(middle).multiplyScalar(started ? Math.exp(-seconds / LAG) : 0).clampLength(0, LEASH * picture.radius).add(middle);
  const turn = $("follow").checked ? wrapped(facing() - heading) : 0;
  heading -= turn * Math.expm1(-seconds / TURN_LAG);
  started = pose !== null;
  picture.centre(centre, heading);
  clearTheView();
  if (Math.abs(turn) > 0.005 || centre.distanceTo(middle) > 0.002) picture.redraw();
});

const wrapped = (angle) => Math.atan2(Math.sin(angle), Math.cos(angle));

function facing() {
  const { z, w } = picture.figure.torso.quaternion;
  return 2 * Math.atan2(z, w);
}

// A wall or a tall box between him and the camera is seen through.
function clearTheView() {
  picture.world.updateMatrixWorld();
  for (const box of boxes.filter((each) => each.parent === picture.world)) {
    const [him, eye] = [new THREE.Vector3(), picture.camera.position.clone()].map((point) => box.worldToLocal(point));
    const bounds = box.geometry.boundingBox.clone().expandByVector(new THREE.Vector3(0.7, 0.7, 0.7).multiplyScalar(picture.radius));
    const hit = bounds.containsPoint(eye) ? eye : new THREE.Ray(eye, him.clone().sub(eye).normalize()).intersectBox(bounds, new THREE.Vector3());
    const hides = 2 * box.position.z > 0.3 * picture.middle && hit !== null && eye.distanceTo(hit) < eye.distanceTo(him) - 0.7 * picture.radius;
    if (box.material.transparent !== hides) {
      Object.assign(box.material, { transparent: hides, opacity: hides ? 0.15 : 1, depthWrite: !hides, needsUpdate: true });
    }
  }
}

function furnish() {
  for (const box of boxes) box.removeFromParent().geometry.dispose();
  boxes = scenery.map(({ frame, position, yaw, size, colour: parts }) => {
    const box = new THREE.Mesh(new THREE.BoxGeometry(...size), new THREE.MeshLambertMaterial({ color: colour(parts) }));
    box.geometry.computeBoundingBox();
    box.position.fromArray(position);
    box.rotation.z = yaw;
    (frame === "world" ? picture.world : picture.figure.torso).add(box);
    return box;
  });
}

// The link keeps each list until it changes.
export function showStage(state) {
  if (state.pose === pose && state.scenery === scenery) return;
  const rebuilt = state.scenery !== scenery;
  ({ pose, scenery } = state);
  if (rebuilt) furnish();
  if ($("shown").checked) picture.redraw();
}

for (const button of $("views").children) {
  button.onclick = () => {
    heading = facing();
    picture.look(button.dataset.view);
  };
}
$("follow").onchange = () => picture.redraw();
$("shown").checked = character.picture;
$("shown").onchange = () => ($("picture").hidden = !$("shown").checked);
$("shown").onchange();
