// What the phone keeps. Each account has a database of its own, and a page opens only that one.
import { openDB } from "../vendor/idb.js";

export const { account } = document.body.dataset;

export const db = await openDB(`rimay-${account}`, 1, {
  upgrade(created) {
    created.createObjectStore("takes", { keyPath: "id" });
    created.createObjectStore("chunks"); // A take's sound, by [its id, a number].
    created.createObjectStore("calls", { keyPath: "id", autoIncrement: true });
    created.createObjectStore("sounds"); // Clips to check, by their id.
    created.createObjectStore("values");
  },
});

/** Change one row in one transaction. If `edit` returns nothing, nothing is written. */
export async function change(store, key, edit) {
  const transaction = db.transaction(store, "readwrite");
  const edited = edit(await transaction.store.get(key));
  if (edited) transaction.store.put(edited, transaction.store.keyPath ? undefined : key);
  await transaction.done;
  return edited;
}

/** Run `action` while no other tab does. Without HTTPS there are no locks, and no microphone. */
export function alone(name, action) {
  return navigator.locks ? navigator.locks.request(`${account} ${name}`, action) : action();
}
