// What the server says of the character, once.

export const [description, meshes] = await Promise.all([
  fetch("character").then((response) => response.text()),
  fetch("meshes").then((response) => response.arrayBuffer()),
]);
export const character = JSON.parse(description);
