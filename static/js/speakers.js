// The voices that record on this phone, and which of them is speaking.
import { get } from "./api.js";
import { change, db } from "./store.js";

export const choose = (speaker) => db.put("values", speaker.id, "speaking");

export async function add(speaker) {
  const others = (held = []) => held.filter((each) => each.id !== speaker.id);
  await change("values", "speakers", (held) => [...others(held), speaker]);
  await choose(speaker);
}

/** Return them all, with the one who is speaking first. The page may know some that we do not. */
export async function list(onPage = []) {
  const held = await change("values", "speakers", (known) => (known?.length ? known : onPage));
  const id = await db.get("values", "speaking");
  const speaking = held.find((each) => each.id === id) ?? held[0];
  return speaking ? [speaking, ...held.filter((each) => each !== speaking)] : [];
}

/** Take the server's list, and keep those whose consent has not reached it yet. */
export async function refresh() {
  const unsent = (await db.getAll("calls")).map((each) => each.path);
  const fresh = await get("speakers/");
  const isUnsent = ({ id }) => unsent.includes(`speakers/${id}/`) && !fresh.some((each) => each.id === id);
  await change("values", "speakers", (held = []) => [...fresh, ...held.filter(isUnsent)]);
}
