// The walk in the picture: with his bones seen through the costume, joints that turn red beyond a
// limit, and a ghost of the saved gait.

import { character } from "../character.js";
import { $ } from "../dom.js";
import { Figure } from "../figure.js";
import { Picture } from "../picture.js";
import { THREE } from "../three.js";

const THICKNESS = 0.035 * character.standingHeight; // of a bone
const BONE = new THREE.MeshLambertMaterial({ color: 0x31435c });
const JOINT = new THREE.MeshLambertMaterial({ color: 0xffc65c });
const RED = new THREE.MeshLambertMaterial({ color: 0xff1410 });
const ALARM = new THREE.MeshBasicMaterial({ color: 0xf01010, depthTest: false, transparent: true }); // over all else
const GHOST = new THREE.MeshBasicMaterial({ color: 0xff6fd8, depthTest: false }); // and this behind
const DEPTH = new THREE.MeshBasicMaterial({ colorWrite: false, transparent: true });

function ball(pivot, radius, material, renderOrder = 0) {
  const mesh = Object.assign(new THREE.Mesh(new THREE.SphereGeometry(radius, 14, 10), material), { renderOrder });
  pivot.add(mesh);
  return mesh;
}

// A ball at each leg joint, and a rod to it from the joint above.
function skeleton({ joints, links }) {
  const legs = joints.slice(0, character.legJoints);
  links[0].updateMatrixWorld();
  return legs.flatMap(({ pivot, link }) => {
    const parent = character.links[link].parent, above = legs.findLast((each) => each.link === parent)?.pivot ?? links[parent];
    const end = above.worldToLocal(pivot.getWorldPosition(new THREE.Vector3()));
    const rod = new THREE.Mesh(new THREE.CylinderGeometry(THICKNESS, THICKNESS, end.length(), 8), BONE);
    rod.position.copy(end).multiplyScalar(0.5);
    rod.quaternion.setFromUnitVectors(THREE.Object3D.DEFAULT_UP, end.normalize());
    above.add(rod);
    return [rod, ball(pivot, 1.7 * THICKNESS, JOINT)];
  });
}

export function between(poses, phase) {
  const place = phase * poses.length, [from, to] = [0, 1].map((next) => poses[(Math.floor(place) + next) % poses.length]);
  return from.map((value, i) => value + (place % 1) * (to[i] - value));
}

// `prepare(seconds)` is called before each frame, and then calls `pose`.
export function stage(prepare) {
  const picture = new Picture($("picture"), prepare);
  const { figure } = picture, ghost = new Figure(picture.detail / 2), path = new THREE.Group();
  const [bones, ghostBones] = [skeleton(figure), skeleton(ghost)];
  const alarms = figure.joints.slice(0, character.bodyJoints).map(({ pivot }) => ball(pivot, 2.4 * THICKNESS, ALARM, 9));
  ghost.torso.traverse((each) => each.isMesh && Object.assign(each, { material: GHOST, renderOrder: -1 }));
  picture.world.add(path.add(figure.torso, ghost.torso));

  // Only the costume's nearest surface is drawn, however many shapes overlap in it.
  const [costume] = figure.shapes;
  const veils = costume.map((mesh) => Object.assign(mesh.clone(), { material: DEPTH, renderOrder: 1 }));
  for (const veil of veils) figure.torso.add(veil);
  const looks = new Map(figure.shapes.flat().map((mesh) => [mesh, mesh.material]));
  const sheer = new Map(costume.map((mesh) => [mesh, Object.assign(mesh.material.clone(), { transparent: true, opacity: 0.3 })]));
  for (const mesh of costume) mesh.renderOrder = 2;

  for (const button of $("views").children) button.onclick = () => picture.look(button.dataset.view);
  for (const id of ["see-through", "ghost"]) $(id).addEventListener("change", () => picture.redraw());

  return {
    redraw: () => picture.redraw(),
    // `exceeded` names the joints that are beyond a limit at this phase.
    pose(poses, savedPoses, phase, [x, y, heading], exceeded) {
      const through = $("see-through").checked;
      figure.pose(between(poses, phase));
      ghost.torso.visible = Boolean(savedPoses) && $("ghost").checked;
      if (savedPoses) ghost.pose(between(savedPoses, phase));
      for (const each of [...bones, ...ghostBones, ...veils]) each.visible = through;
      for (const mesh of ghost.shapes[0]) mesh.visible = !through;
      for (const [mesh, look] of looks) mesh.material = (through && sheer.get(mesh)) || look;
      alarms.forEach((alarm, joint) => {
        alarm.visible = exceeded.includes(character.joints[joint]);
        if (alarm.visible) for (const mesh of figure.shapes[figure.joints[joint].link]) mesh.material = RED;
      });
      path.position.set(x, y, 0);
      path.rotation.z = heading;
      picture.centre(new THREE.Vector3(x, y, picture.middle), heading);
    },
  };
}
