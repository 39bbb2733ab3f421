// Saves the desk's text as it is typed: on the phone at once, and on the site when it can.
import { call } from "./api.js";
import { $, complain } from "./screen.js";
import { db } from "./store.js";

const PAUSE_MS = 400;
const RETRY_MS = 5000;

const keyOf = ({ segment, seen }) => `unsent ${segment.id} ${seen?.id}`;

export class Autosave {
  #task = null;
  #timer;
  #sending = Promise.resolve();

  constructor(editor) {
    this.editor = editor;
    editor.box.addEventListener("input", () => {
      if (!this.#task) return;
      db.put("values", editor.box.value, keyOf(this.#task));
      this.#plan(PAUSE_MS, "typing");
    });
  }

  /** Show a task's text, or what was typed for it here and never reached the site. */
  async begin(task) {
    this.editor.start((await db.get("values", keyOf(task))) ?? task.text);
    this.#task = task;
    this.#plan(0, "typing");
  }

  /** Run an action that ends the task. No save may arrive after it. */
  async end(action) {
    const task = this.#task;
    this.#task = null;
    clearTimeout(this.#timer);
    await this.#sending;
    try {
      const result = await action();
      await db.delete("values", keyOf(task));
      return result;
    } catch (error) {
      this.#task = task;
      this.#plan(RETRY_MS, $("saved").dataset.state);
      throw error;
    }
  }

  /** Leave a task unfinished. What the site has not got stays on the phone. */
  async leave() {
    clearTimeout(this.#timer);
    await (this.#sending = this.#sending.then(() => this.#send()));
    this.#task = null;
  }

  #plan(ms, state) {
    this.#show(state);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => (this.#sending = this.#sending.then(() => this.#send())), ms);
  }

  #show(state) {
    $("saved").dataset.state = state;
    $("saved").textContent = $("saved").dataset[state] ?? "";
  }

  async #send() {
    const [task, text] = [this.#task, this.editor.box.value];
    if (!task) return;
    try {
      const words = await call("POST", `segments/${task.segment.id}/unsent/`, { text, seen: task.seen?.id });
      this.editor.annotate(words, text);
      if (text !== this.editor.box.value) return;
      db.delete("values", keyOf(task));
      this.#show("saved");
    } catch (error) {
      this.#show("kept");
      if (error.isRefusal) complain(error);
      else this.#plan(RETRY_MS, "kept");
    }
  }
}
