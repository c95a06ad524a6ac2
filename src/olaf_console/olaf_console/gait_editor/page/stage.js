// The character on a floor. He stays at the origin of the path frame, and the floor slides.

import { clamp } from "./dom.js";

const VERTEX = `#version 300 es
in vec3 position, normal;
uniform vec3 place, view; // view: bearing, elevation and distance
uniform vec4 rotation;
uniform vec2 frame; // the picture's aspect, and the height that it looks at
uniform int pass;
out vec3 facing, world;
vec3 turned(vec3 v) { return v + 2. * cross(rotation.yzw, cross(rotation.yzw, v) + rotation.x * v); }
void main() {
  world = place + turned(position);
  facing = turned(normal);
  if (pass == 1) world = vec3(world.xy - vec2(.25, .1) * world.z, 0);
  vec3 back = vec3(cos(view.y) * vec2(cos(view.x), sin(view.x)), sin(view.y));
  vec3 right = vec3(-sin(view.x), cos(view.x), 0), p = world - vec3(0, 0, frame.y);
  float depth = view.z - dot(p, back);
  gl_Position = vec4(4. * dot(p, right) / frame.x, 4. * dot(p, cross(back, right)), depth - .2 * view.z, depth);
}`;

const FRAGMENT = `#version 300 es
precision highp float;
precision highp int;
in vec3 facing, world;
uniform vec3 colour, lines, sky, path;
uniform float tile;
uniform int pass; // floor, shadow, body
out vec4 pixel;
void main() {
  vec3 shade = colour;
  if (pass == 0) {
    vec2 cell = (path.xy + mat2(cos(path.z), sin(path.z), -sin(path.z), cos(path.z)) * world.xy) / tile;
    vec2 away = abs(fract(cell) - .5) / fwidth(cell);
    shade = mix(mix(lines, colour, min(min(away.x, away.y), 1.)), sky, smoothstep(4., 16., length(world.xy) / tile));
  } else if (pass == 2) {
    vec3 n = normalize(facing);
    shade *= .62 + .12 * n.z + .34 * max(dot(n, normalize(vec3(.7, .4, .6))), 0.);
  }
  pixel = vec4(shade, 1);
}`;

const ALARM = [1, 0.2, 0.15];
const unit = (colour) => colour.map((part) => part / 255);

function normalsOf(vertices, triangles) {
  const normals = new Float32Array(vertices.length);
  for (let t = 0; t < triangles.length; t += 3) {
    const a = 3 * triangles[t], b = 3 * triangles[t + 1], c = 3 * triangles[t + 2];
    for (let i = 0; i < 3; i++) {
      const j = (i + 1) % 3, k = (i + 2) % 3;
      const part = (vertices[b + j] - vertices[a + j]) * (vertices[c + k] - vertices[a + k]) -
        (vertices[b + k] - vertices[a + k]) * (vertices[c + j] - vertices[a + j]);
      normals[a + i] += part;
      normals[b + i] += part;
      normals[c + i] += part;
    }
  }
  // Or those of a finely cut surface vanish in the shader's precision.
  for (let v = 0; v < normals.length; v += 3) {
    const length = Math.hypot(normals[v], normals[v + 1], normals[v + 2]) || 1;
    for (let i = 0; i < 3; i++) normals[v + i] /= length;
  }
  return normals;
}

function between(from, to, share) {
  const sign = from.slice(3).reduce((sum, part, i) => sum + part * to[3 + i], 0) < 0 ? -1 : 1;
  const mixed = from.map((part, i) => part + share * ((i < 3 ? to[i] : sign * to[i]) - part));
  const length = Math.hypot(...mixed.slice(3));
  return [mixed.slice(0, 3), mixed.slice(3).map((part) => part / length)];
}

// Returns a function that draws, or null where the browser has no WebGL. `moved` asks for a drawing.
export function stage(canvas, character, meshes, moved) {
  const gl = canvas.getContext("webgl2");
  if (!gl) return null;
  const program = gl.createProgram();
  for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, FRAGMENT]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  const locations = {};
  const at = (name) => (locations[name] ??= gl.getUniformLocation(program, name));

  function upload(vertices, triangles) {
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    for (const [name, data] of [["position", vertices], ["normal", normalsOf(vertices, triangles)]]) {
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, data, gl.STATIC_DRAW);
      gl.enableVertexAttribArray(gl.getAttribLocation(program, name));
      gl.vertexAttribPointer(gl.getAttribLocation(program, name), 3, gl.FLOAT, false, 0, 0);
    }
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, triangles, gl.STATIC_DRAW);
    return (place, rotation, colour) => {
      gl.bindVertexArray(array);
      gl.uniform3fv(at("place"), place);
      gl.uniform4fv(at("rotation"), rotation);
      gl.uniform3fv(at("colour"), colour);
      gl.drawElements(gl.TRIANGLES, triangles.length, gl.UNSIGNED_INT, 0);
    };
  }

  let offset = 0;
  const take = (Kind, rows) => new Kind(meshes, (offset += 12 * rows) - 12 * rows, 3 * rows);
  const parts = character.parts.map(({ body, colour, vertices, triangles }) =>
    ({ body, colour: unit(colour), draw: upload(take(Float32Array, vertices), take(Uint32Array, triangles)) }));
  const { height, colours } = character;
  const [tile, edge] = [height / 6, 3 * height];
  const ground = upload(
    new Float32Array([-edge, -edge, 0, edge, -edge, 0, edge, edge, 0, -edge, edge, 0]), new Uint32Array([0, 1, 2, 0, 2, 3]));
  gl.uniform1f(at("tile"), tile);
  gl.uniform3fv(at("lines"), unit(colours.lines));
  gl.uniform3fv(at("sky"), unit(colours.sky));
  gl.clearColor(...unit(colours.sky), 1);

  let [bearing, elevation, distance] = [1.0, 0.14, 2.5 * height];
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    bearing -= event.movementX / 150;
    elevation = clamp(elevation + event.movementY / 150, 0, 1.5);
    moved();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    distance = clamp(distance * Math.exp(event.deltaY / 1000), height, 8 * height);
    moved();
  };
  new ResizeObserver(moved).observe(canvas);

  // `from` and `to` are the bodies' poses around this moment, and `path` is x, y and heading.
  return (from, to, share, path, alarmed) => {
    const size = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    gl.viewport(0, 0, ...size);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniform3f(at("view"), bearing, elevation, distance);
    // Zooming in goes towards the feet.
    gl.uniform2f(at("frame"), size[0] / size[1], Math.min(0.46 * height, 0.185 * distance));
    gl.uniform3f(at("path"), path[0] % tile, path[1] % tile, path[2] % (2 * Math.PI));
    const poses = from.map((pose, body) => between(pose, to[body], share));
    gl.disable(gl.DEPTH_TEST);
    gl.uniform1i(at("pass"), 0);
    ground([0, 0, 0], [1, 0, 0, 0], unit(colours.floor));
    gl.uniform1i(at("pass"), 1);
    for (const part of parts) part.draw(...poses[part.body], unit(colours.floor).map((each) => 0.72 * each));
    gl.enable(gl.DEPTH_TEST);
    gl.uniform1i(at("pass"), 2);
    for (const part of parts) part.draw(...poses[part.body], alarmed.has(part.body) ? ALARM : part.colour);
  };
}
