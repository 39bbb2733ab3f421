// Prompts and clips that the phone holds, so that the next one is there at once, signal or not.
import { get } from "./api.js";
import * as outbox from "./outbox.js";
import { change, db } from "./store.js";

const EMPTY = { items: [], used: [], filledAt: 0 };
export const FEWEST_PROMPTS = 200;

export class Stock {
  /** `fetchFresh(held)` resolves to the items that the server would offer now. */
  constructor(name, fetchFresh) {
    this.name = `stock ${name}`;
    this.fetchFresh = fetchFresh;
  }

  async read() {
    return (await db.get("values", this.name)) ?? EMPTY;
  }

  #change(edit) {
    return change("values", this.name, (stock = EMPTY) => ({ ...stock, ...edit(stock) }));
  }

  use(id) {
    return this.#change(({ items, used }) => ({
      items: items.filter((item) => item.id !== id),
      used: [...used, id],
    }));
  }

  /** Hold `fresh`, less what was used. The server has already heard of those in `known`. */
  hold(fresh, known = []) {
    return this.#change((stock) => {
      const used = stock.used.filter((id) => !known.includes(id));
      return { used, items: fresh.filter((item) => !used.includes(item.id)), filledAt: Date.now() };
    });
  }

  refill() {
    this.refilling ??= (async () => {
      const { items, used } = await this.read();
      const known = (await outbox.summary()).waiting ? [] : used;
      return this.hold(await this.fetchFresh(items), known);
    })().finally(() => (this.refilling = null));
    return this.refilling;
  }
}

/** A speaker's prompts or, for a speaker with no id, spares for whoever is added offline. */
export function promptsFor({ id, by_ear }, kind) {
  const spares = { by_ear, count: kind === "sentence" ? FEWEST_PROMPTS : 40 };
  const query = { kind, ...(id ? { speaker: id, count: FEWEST_PROMPTS + 50 } : spares) };
  return new Stock(`prompts ${kind} ${id ?? "spare"} ${by_ear}`, () => get("prompts/next/", query));
}

/** A stock of one prompt, which the page has chosen. */
export function onlyOne(prompt) {
  const held = { items: [prompt], filledAt: Date.now() };
  return { read: async () => held, refill: async () => held, use: async () => (held.items = []) };
}
