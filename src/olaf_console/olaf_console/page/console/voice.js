// His voice and its caption. The sound waits for a slow simulation, and skips to catch up.

import { $, write } from "../dom.js";

const SLACK = 0.35; // s by which the sound may stray from his mouth
const LINGER = 1500; // ms for which a caption outlasts its sound
const SAME_COMPUTER = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);

const audio = $("audio"), listen = $("listen");
const files = new Map(); // the address of each sound that has been fetched, or null while it comes
let chosen = false, loaded = "", spoke = -Infinity, forbidden = false;

listen.onchange = () => (chosen = true);
// A browser plays nothing before the user has touched the page.
for (const type of ["pointerup", "keydown"]) addEventListener(type, () => (forbidden = false));

function fetchSounds(names) {
  for (const [name, address] of files) {
    if (names.includes(name)) continue;
    if (address) URL.revokeObjectURL(address);
    files.delete(name);
  }
  for (const name of names.filter((each) => !files.has(each))) {
    files.set(name, null);
    fetch(`voice/${name}`)
      .then(async (response) => response.ok && files.set(name, URL.createObjectURL(await response.blob())))
      .catch(() => files.delete(name));
  }
}

function follow({ sound, position }) {
  if (loaded !== sound) [loaded, audio.src] = [sound, files.get(sound)];
  if (audio.readyState && audio.currentTime < position - SLACK && !audio.seeking) audio.currentTime = position;
  if (audio.currentTime > position + SLACK) audio.pause();
  else if (audio.paused && !audio.ended && !forbidden && audio.currentTime <= position + SLACK / 2) {
    audio.play().catch((error) => (forbidden = error.name === "NotAllowedError"));
  }
}

// A caption that is too long for its place scrolls as he speaks.
function keepUp(caption, share) {
  caption.scrollTop = share * caption.scrollHeight - caption.clientHeight / 2;
}

export function showVoice({ voice, audio: names }, live) {
  const speaking = live && voice.duration > 0;
  // His own loudspeaker on this computer would make an echo.
  if (!chosen) listen.checked = !(voice.loudspeaker && SAME_COMPUTER);
  if (listen.checked && live) fetchSounds(names);
  if (speaking && listen.checked && files.get(voice.sound)) follow(voice);
  else if (!(audio.duration - audio.currentTime < SLACK)) audio.pause();

  $("line-progress").value = speaking ? voice.position / voice.duration : 0;
  if (speaking) spoke = performance.now();
  const hint = forbidden ? " (click the page to hear him)" : "";
  if (speaking) write($("caption"), (voice.spoken ? voice.caption : `♪ ${voice.caption}`) + hint);
  else if (performance.now() - spoke > LINGER) write($("caption"), "");
  if (speaking) keepUp($("caption"), voice.position / voice.duration);
}
