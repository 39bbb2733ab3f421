// Sends what waits on the phone, whenever it can. Nothing leaves before the server has answered.
import { call, Problem } from "./api.js";
import { alone, change, db } from "./store.js";
import * as takes from "./takes.js";

const PIECE = 128 * 1024;
const LONGEST_PAUSE_MS = 30_000;
const ARRIVALS_SHOWN = 20;

let pause = 0;
let timer;
/** Why the last attempt to send stopped, if it did. */
export let obstacle = null;

const announce = () => dispatchEvent(new Event("outbox"));

export async function summary() {
  const [all, calls] = [await takes.all(), await db.getAll("calls")];
  const waiting = all.filter((take) => take.state === "waiting").length + calls.length;
  const stuck = all.filter((take) => take.state !== "waiting").length;
  const arrived = (await db.get("values", "arrived")) ?? { count: 0, latest: [] };
  return { takes: all, calls, waiting, stuck, arrived };
}

/** Make a call as soon as there is a connection: a vote, a skip, a report, a new speaker. */
export async function later(method, path, body) {
  await db.add("calls", { method, path, body });
  send();
}

/** Delete a take, whether or not it has arrived. */
export async function discard(id) {
  await takes.remove(id);
  await later("DELETE", `recordings/${id}/`);
}

async function checksum(sound) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await sound.arrayBuffer()));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function upload({ id, speaker, prompt, elapsedMs = 0, isRepeated, sent = 0 }) {
  const sound = await takes.soundOf(id);
  const sha256 = await checksum(sound);
  const fields = { speaker, prompt, elapsed_ms: elapsedMs, is_repeated: isRepeated };
  while (sound.size > PIECE && sent < sound.size) {
    const piece = { start: sent, content: sound.slice(sent, sent + PIECE) };
    ({ received: sent } = await call("PUT", `recordings/${id}/pieces/`, piece));
    if (!(await takes.update(id, { sent, size: sound.size }))) return;
    announce();
  }
  const whole = sound.size > PIECE ? { sha256 } : { audio: sound };
  const stored = await call("PUT", `recordings/${id}/`, { ...fields, ...whole });
  if (stored?.sha256 !== sha256) throw new Problem("failed", document.body.dataset.failed);
}

async function sendTake(take) {
  try {
    await upload(take);
  } catch (error) {
    if (!error.isRefusal) throw error;
    const again = error.code === "incomplete";
    await takes.update(take.id, { sent: 0, state: again ? "waiting" : "refused", reason: error.message });
    if (again) throw error;
    return;
  }
  if (!(await db.get("takes", take.id))) return discard(take.id); // It was redone on its way.
  await takes.remove(take.id);
  await change("values", "arrived", ({ count, latest } = { count: 0, latest: [] }) => ({
    count: count + 1,
    latest: [{ text: take.text, name: take.name }, ...latest].slice(0, ARRIVALS_SHOWN),
  }));
}

async function sendCall({ id, method, path, body }) {
  try {
    await call(method, path, body);
  } catch (error) {
    // A vote or a skip can be overtaken by events. A speaker's consent is never thrown away.
    if (!error.isRefusal || method === "PUT") throw error;
  }
  await db.delete("calls", id);
}

/** Try each item. One that the server fails on must not hold up the others. */
async function drain(items, sendOne) {
  let failure = null;
  for (const item of items) {
    try {
      await sendOne(item);
      pause = 0;
    } catch (error) {
      if (["offline", "not_authenticated"].includes(error.code)) throw error;
      failure = error;
    }
    announce();
  }
  if (failure) throw failure;
}

export const sendCalls = () => alone("calls", async () => drain(await db.getAll("calls"), sendCall));

const sendTakes = () =>
  alone("takes", async () => {
    const paths = (await db.getAll("calls")).map((each) => each.path);
    const isReady = (take) => take.state === "waiting" && !paths.includes(`speakers/${take.speaker}/`);
    await drain((await takes.all()).filter(isReady), sendTake);
  });

export async function send() {
  announce();
  const outcomes = [...(await Promise.allSettled([sendCalls()])), ...(await Promise.allSettled([sendTakes()]))];
  obstacle = outcomes.find((each) => each.reason)?.reason ?? null;
  clearTimeout(timer);
  if (obstacle) {
    pause = Math.min(2 * pause || 500, LONGEST_PAUSE_MS);
    timer = setTimeout(send, pause);
  }
  announce();
}
