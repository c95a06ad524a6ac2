// The character on a floor, framed whole in the picture's element.
//
// The camera orbits the origin, and the world moves so that he stays there. A frame is begun only
// once the last is finished. With no graphics card, a canvas on the page would hold up the page's
// script while it is drawn, so a hidden one is drawn and then copied. The picture then also lowers
// its resolution and rests between frames, which leaves the processor to a robot beside it.

import { character } from "./character.js";
import { clamp, html } from "./dom.js";
import { colour, Figure } from "./figure.js";
import { OrbitControls, THREE } from "./three.js";

const FIELD = 26; // degrees, from the picture's top to its bottom
const MARGIN = 1.16; // room around him, for a raised arm or a stride
const SOFTWARE = /swiftshader|llvmpipe|softpipe|software|basic render/i;
const REST = 2; // times a frame's cost, between two frames in software
const QUICK = 25, SLOW = 60; // ms for a frame, between which the resolution stays
const STILL = 500; // ms without a change, after which it is drawn at full resolution
const UP = new THREE.Vector3(0, 0, 1);

// Bearing from his front, and elevation, in rad; then the distance, as a multiple of that at which he just fits.
export const VIEWS = { corner: [-0.5, 0.17], front: [0, 0.03], side: [-Math.PI / 2, 0.03], behind: [Math.PI, 0.35], above: [-0.5, 0.9, 4.5] };

function drawsInSoftware() {
  const gl = html("canvas").getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  const names = gl?.getExtension("WEBGL_debug_renderer_info");
  const software = !gl || SOFTWARE.test(gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER));
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return software;
}

function flat(object, order) {
  Object.assign(object.material, { depthWrite: false });
  return Object.assign(object, { renderOrder: order });
}

// A soft patch of shade, for a fraction of the cost of a shadow map.
function shade(radius) {
  const geometry = new THREE.RingGeometry(0, radius, 24, 3);
  const points = geometry.attributes.position;
  const colours = Array.from({ length: points.count }, (_, i) =>
    [0, 0.01, 0.05, 0.4 * (1 - (Math.hypot(points.getX(i), points.getY(i)) / radius) ** 2)]);
  geometry.setAttribute("color", new THREE.Float32BufferAttribute(colours.flat(), 4));
  return flat(new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ vertexColors: true, transparent: true })), 0);
}

export class Picture {
  software = drawsInSoftware();
  detail = this.software ? 0.55 : 1;
  figure = new Figure(this.detail);
  world = new THREE.Group();
  camera = new THREE.PerspectiveCamera(FIELD);
  #scene = new THREE.Scene();
  #floor = new THREE.Group();
  #element; #canvas; #renderer; #controls; #shades; #prepare;
  #fitted = 0; #scale = 1; #wanted = false; #busy = false; #sharp = false; #sharpen = 0;

  // `prepare(seconds)` poses the scene just before each frame, and gets the time since the last.
  constructor(element, prepare) {
    [this.#element, this.#prepare] = [element, prepare];
    const box = new THREE.Box3().setFromObject(this.figure.torso, true);
    const top = Math.max(box.max.z, character.standingHeight);
    const reach = box.isEmpty() ? 0 : Math.max(-box.min.x, -box.min.y, box.max.x, box.max.y);
    this.middle = top / 2; // m above the floor, as he stands
    this.radius = MARGIN * Math.max(this.middle, 1.15 * reach);
    this.#furnish();
    this.camera.up.copy(UP);
    this.look("corner");
    try {
      this.#renderer = new THREE.WebGLRenderer({ antialias: !this.software, preserveDrawingBuffer: this.software });
    } catch {
      element.append(html("p", {}, "This browser has no WebGL 2, so there is no picture."));
      return;
    }
    this.#canvas = element.appendChild(this.software ? html("canvas") : this.#renderer.domElement);
    this.#controls = Object.assign(new OrbitControls(this.camera, this.#canvas), {
      enablePan: false, minDistance: this.radius, maxDistance: 30 * this.radius, maxPolarAngle: Math.PI / 2,
    });
    this.#controls.addEventListener("change", () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(element);
  }

  // Turns the camera to one of `VIEWS`, and frames him again.
  look(view) {
    const [bearing, elevation, distance = 1] = VIEWS[view];
    this.camera.position.set(Math.cos(bearing), Math.sin(bearing), Math.tan(elevation)).setLength(distance);
    this.camera.lookAt(0, 0, 0);
    this.#fitted = 1;
    this.redraw();
  }

  // Puts this point of the world in the middle, with the camera's bearing counted from `heading`.
  centre(point, heading = 0) {
    this.world.rotation.z = -heading;
    this.world.position.copy(point).negate().applyAxisAngle(UP, -heading);
    const { tile } = character.stage;
    this.#floor.position.set(tile * Math.round(point.x / tile), tile * Math.round(point.y / tile), 0);
  }

  // Whether dragging turns the camera. Zooming always works.
  set orbits(orbits) {
    if (this.#controls) this.#controls.enableRotate = orbits;
  }

  // From the camera through a pointer's event.
  ray({ clientX, clientY }) {
    const { left, top, width, height } = this.#element.getBoundingClientRect(), caster = new THREE.Raycaster();
    caster.setFromCamera(new THREE.Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height), this.camera);
    return caster;
  }

  // The point of the world at that height which is under the pointer; null in the sky and the haze.
  pointAt(event, height = 0) {
    const level = new THREE.Plane(UP, -height - this.world.position.z);
    const point = this.ray(event).ray.intersectPlane(level, new THREE.Vector3());
    return point && point.length() < 20 * this.radius ? this.world.worldToLocal(point) : null;
  }

  redraw(sharp = false) {
    [this.#wanted, this.#sharp] = [true, sharp];
    clearTimeout(this.#sharpen);
    if (!this.#busy) this.#run();
  }

  #furnish() {
    const { tile, ...colours } = character.stage;
    const [sky, floor, lines] = ["sky", "floor", "lines"].map((name) => colour(colours[name].map((part) => part / 255)));
    const cells = 2 * Math.min(Math.ceil((12 * this.radius) / tile), 30);
    const ground = new THREE.Mesh(new THREE.PlaneGeometry(4 * cells * tile, 4 * cells * tile), new THREE.MeshBasicMaterial({ color: floor }));
    // In short pieces, since software drops a line that passes behind the camera.
    const marks = Array.from({ length: cells }, (_, i) => (i - cells / 2) * tile);
    const ends = marks.flatMap((x) => marks.flatMap((y) => [x, y, 0, x + tile, y, 0, x, y, 0, x, y + tile, 0]));
    const pieces = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(ends, 3));
    const grid = new THREE.LineSegments(pieces, new THREE.LineBasicMaterial({ color: lines }));
    this.#floor.add(flat(ground, -3), flat(grid, -2));
    const { links, torso } = this.figure;
    this.#shades = [[torso, shade(0.5 * this.radius)], ...character.feet.map((link) => [links[link], shade(0.19 * this.radius)])];
    this.world.add(this.#floor, torso, ...this.#shades.map(([, patch]) => patch));
    const sun = new THREE.DirectionalLight(0xffffff, 1.7);
    sun.position.set(0.6, 1, 1);
    this.camera.add(sun, sun.target);
    const daylight = new THREE.HemisphereLight(0xffffff, lines, 1.7);
    daylight.position.copy(UP);
    this.#scene.add(this.world, this.camera, daylight);
    Object.assign(this.#scene, { background: sky, fog: new THREE.Fog(sky) });
  }

  async #run() {
    const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
    this.#busy = true;
    try {
      let last = performance.now();
      while (this.#wanted) {
        await new Promise(requestAnimationFrame);
        const began = performance.now();
        this.#wanted = false;
        this.#prepare(Math.max(began - last, 16) / 1000);
        last = began;
        if (!this.#render(this.#sharp ? 1 : this.#scale) || !this.software) continue;
        const gl = this.#renderer.getContext();
        const finished = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
        gl.flush();
        while (gl.getSyncParameter(finished, gl.SYNC_STATUS) === gl.UNSIGNALED) await pause(4);
        gl.deleteSync(finished);
        const { width, height } = gl.canvas;
        if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
        this.#canvas.getContext("2d", { alpha: false, willReadFrequently: true }).drawImage(gl.canvas, 0, 0);
        const cost = performance.now() - began;
        this.#scale = clamp(this.#scale + 0.1 * ((cost < QUICK) - (cost > SLOW)), 0.5, 1);
        await pause(clamp(REST * cost, 30, 1000));
      }
    } finally {
      this.#busy = false;
    }
    if (this.#scale < 1 && !this.#sharp) this.#sharpen = setTimeout(() => this.redraw(true), STILL);
  }

  #render(scale) {
    const { clientWidth: width, clientHeight: height } = this.#element;
    if (!this.#renderer || !width || !height) return false;
    const ratio = this.software ? scale : Math.min(devicePixelRatio, 2);
    const [across, down] = [width, height].map((length) => Math.round(length * ratio));
    const canvas = this.#renderer.domElement;
    if (canvas.width !== across || canvas.height !== down) this.#renderer.setSize(across, down, false);

    // The user's zoom is kept as a share of the distance at which he just fits.
    const { camera, radius } = this;
    const half = Math.atan(Math.tan((FIELD * Math.PI) / 360) * Math.min(width / height, 1));
    const fitted = radius / Math.sin(half);
    camera.position.multiplyScalar(fitted / this.#fitted);
    this.#fitted = fitted;
    const distance = camera.position.length();
    Object.assign(camera, { aspect: width / height, near: distance / 20, far: distance + 60 * radius });
    camera.updateProjectionMatrix();
    Object.assign(this.#scene.fog, { near: distance + 2 * radius, far: distance + 12 * radius });

    this.#scene.updateMatrixWorld();
    for (const [link, patch] of this.#shades) this.world.worldToLocal(link.getWorldPosition(patch.position)).setZ(0);
    this.#renderer.render(this.#scene, camera);
    return true;
  }
}
