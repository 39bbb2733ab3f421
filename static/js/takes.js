// Takes on the phone. Each is written as it is made, and is bound to its speaker from the start.
// A take is `recording`, then `waiting` to be sent, or `refused` with a reason.
import { account, alone, change, db } from "./store.js";

const chunksOf = (id) => IDBKeyRange.bound([id, 0], [id, Infinity]);

export const update = (id, fields) => change("takes", id, (take) => take && { ...take, ...fields });

export async function soundOf(id) {
  const { type } = (await db.get("takes", id)) ?? {}; // Safari plays no sound that lacks one.
  return new Blob(await db.getAll("chunks", chunksOf(id)), { type });
}

export async function remove(id) {
  const transaction = db.transaction(["takes", "chunks"], "readwrite");
  transaction.objectStore("takes").delete(id);
  transaction.objectStore("chunks").delete(chunksOf(id));
  await transaction.done;
}

/**
 * Store a new take while `capture(keep)` runs, and return it. `capture` gives `keep` each chunk of
 * sound, and resolves to the take's last fields, or to null to throw it away.
 */
export function make(fields, capture) {
  const take = { ...fields, id: crypto.randomUUID(), state: "recording", madeAt: Date.now() };
  return alone(take.id, async () => {
    await db.put("takes", take);
    let written = Promise.resolve(0);
    const keep = (chunk) =>
      (written = written.then(async (number) => {
        const content = await chunk.arrayBuffer();
        if (!number) await update(take.id, { type: chunk.type });
        const transaction = db.transaction("chunks", "readwrite", { durability: "strict" });
        await Promise.all([transaction.store.put(content, [take.id, number]), transaction.done]);
        return number + 1;
      }));
    const last = await capture(keep);
    const chunks = await written;
    return last && chunks ? update(take.id, { ...last, state: "waiting" }) : remove(take.id);
  });
}

/** Return all takes. One that no tab is still recording was interrupted. */
export async function all() {
  const takes = await db.getAll("takes");
  const locks = (await navigator.locks?.query())?.held.map((lock) => lock.name) ?? [];
  const isLive = (take) => take.state === "recording" && locks.includes(`${account} ${take.id}`);
  const current = await Promise.all(takes.map((take) => !isLive(take) && db.get("takes", take.id)));
  return current.filter(Boolean).sort((one, other) => one.madeAt - other.madeAt);
}
