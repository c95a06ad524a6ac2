// The character as a tree of three.js objects.

import { character, meshes } from "./character.js";
import { THREE } from "./three.js";

const LARGE = 0.025; // m; features drawn by the overlap of larger balls look ragged on a coarse mesh

export const colour = ([red, green, blue]) => new THREE.Color().setRGB(red, green, blue, THREE.SRGBColorSpace);

function place(object, position, [w, x, y, z] = [1, 0, 0, 0]) {
  object.position.fromArray(position);
  object.quaternion.set(x, y, z, w).normalize();
  return object;
}

// MuJoCo gives half lengths, and its capsules and cylinders lie along z.
function geometryOf({ kind, size: [x, y, z], mesh }, detail) {
  const around = Math.round(detail * (x > 2 * LARGE ? 56 : x > LARGE ? 32 : 16));
  const facets = Math.max(around, Math.round(detail * 40));
  const ball = () => new THREE.SphereGeometry(1, facets, Math.round(0.6 * facets));
  if (kind === "sphere") return ball().scale(x, x, x);
  if (kind === "ellipsoid") return ball().scale(x, y, z);
  if (kind === "capsule") return new THREE.CapsuleGeometry(x, 2 * y, Math.ceil(around / 4), around).rotateX(Math.PI / 2);
  if (kind === "cylinder") return new THREE.CylinderGeometry(x, x, 2 * y, around).rotateX(Math.PI / 2);
  if (kind !== "mesh") return new THREE.BoxGeometry(2 * x, 2 * y, 2 * z);
  const vertices = new Float32Array(meshes, mesh.start, 3 * mesh.vertices);
  const triangles = new Uint32Array(meshes, mesh.start + vertices.byteLength, 3 * mesh.triangles);
  return new THREE.BufferGeometry()
    .setAttribute("position", new THREE.BufferAttribute(vertices, 3))
    .setIndex(new THREE.BufferAttribute(triangles, 1));
}

export class Figure {
  links = []; // the frame of each link
  shapes = []; // the meshes of each link
  joints = []; // by the joint's index: its pivot and its link

  // `detail` scales the number of facets.
  constructor(detail = 1) {
    for (const [link, { parent, position, quaternion, hinges, shapes }] of character.links.entries()) {
      let frame = place(new THREE.Group(), position, quaternion);
      this.links[parent]?.add(frame);
      for (const { index, anchor, axis, zero } of hinges) {
        const pivot = place(new THREE.Group(), anchor);
        frame.add(pivot);
        pivot.add((frame = place(new THREE.Group(), anchor.map((part) => -part))));
        this.joints[index] = { pivot, link, zero, axis: new THREE.Vector3(...axis) };
      }
      this.links.push(frame);
      this.shapes.push(shapes.map((shape) => {
        const opacity = shape.colour[3];
        const look = { color: colour(shape.colour), opacity, transparent: opacity < 1, flatShading: Boolean(shape.mesh) };
        const mesh = new THREE.Mesh(geometryOf(shape, detail), new THREE.MeshLambertMaterial(look));
        frame.add(place(mesh, shape.position, shape.quaternion));
        return mesh;
      }));
    }
    [this.torso] = this.links;
    this.pose([0, 0, character.standingHeight, 1, 0, 0, 0, ...character.home]);
  }

  // The torso's position and quaternion (w first), then the angles of the first so many joints.
  pose(values) {
    place(this.torso, values, values.slice(3, 7));
    values.slice(7).forEach((angle, index) => {
      const { pivot, axis, zero } = this.joints[index];
      pivot.quaternion.setFromAxisAngle(axis, angle - zero);
    });
  }
}
