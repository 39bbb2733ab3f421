// Spoken versions of prompts and screens. Once fetched, they stay on the phone.
import { download } from "./api.js";
import { Player } from "./player.js";

const player = new Player();

export async function fetchSpoken(url) {
  const cache = await globalThis.caches?.open("spoken");
  const held = await cache?.match(url);
  if (held) return held.blob();
  const sound = await download(url);
  await cache?.put(url, new Response(sound)).catch(() => {});
  return sound;
}

export const hush = () => player.pause();

/** Start or stop a spoken version. Resolve to whether it is now playing. */
export async function say(url, button) {
  const wasPlaying = player.button === button && !player.audio.paused;
  player.pause();
  if (wasPlaying) return false;
  player.load(await fetchSpoken(url));
  player.button = button;
  return player.play();
}
