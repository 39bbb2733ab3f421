// The desk's text: a real text box, over a copy of its text in which words are marked.
import { get } from "./api.js";
import { fromTemplate } from "./screen.js";

const MOST_OFFERS = 5;
const MOST_FETCHED = 200;
const SHORTEST_START = 2;

/** Move what the server said of the words in `before` to where they stand in `after`. */
function shifted(words, before, after) {
  if (before === after) return words;
  let [start, end] = [0, before.length];
  const growth = after.length - before.length;
  while (start < end && before[start] === after[start]) start++;
  while (end > start && end + growth > start && before[end - 1] === after[end + growth - 1]) end--;
  const isApart = (each) => each.end < start || each.start > end;
  const moved = (each) => (each.start > end ? { ...each, start: each.start + growth, end: each.end + growth } : each);
  return words
    .filter(isApart)
    .map((word) => ({ ...moved(word), corrections: word.corrections.filter(isApart).map(moved) }));
}

export class Editor extends EventTarget {
  words = [];
  #known = "";
  #typedInARow = 0;
  #offers = [];
  #completions = new Map();
  #lit = null;

  constructor(box, mirror, offers) {
    super();
    Object.assign(this, { box, mirror, offers });
    box.addEventListener("input", (event) => {
      this.#typedInARow = /^insert(Composition)?Text$/.test(event.inputType) ? this.#typedInARow + 1 : 0;
      this.annotate(this.words, this.#known);
    });
    box.addEventListener("click", () => this.#arrive());
    box.addEventListener("keydown", (event) => this.#onKey(event));
    document.addEventListener("selectionchange", () => this.#offer());
  }

  start(text) {
    this.box.value = text;
    this.#typedInARow = 0;
    this.box.setSelectionRange(0, 0);
    this.annotate([], text);
  }

  annotate(words, text) {
    this.#known = this.box.value;
    this.words = shifted(words, text, this.#known);
    let at = 0;
    const parts = this.words.flatMap((word) => {
      word.element = document.createElement("span");
      word.element.textContent = this.#known.slice(word.start, word.end);
      word.element.className = word.is_doubtful ? "doubt" : "";
      const gap = this.#known.slice(at, word.start);
      at = word.end;
      return [gap, word.element];
    });
    this.mirror.replaceChildren(...parts, `${this.#known.slice(at)} `);
    this.#offer();
  }

  /** The words that the selection touches, or the one at the caret. */
  get chosen() {
    const { selectionStart: start, selectionEnd: end } = this.box;
    const slack = start === end ? 1 : 0;
    return this.words.filter((word) => word.start < end + slack && start < word.end + slack);
  }

  light(ms) {
    const word = this.words.findLast((each) => each.start_ms <= ms && ms < each.end_ms + 200);
    this.#lit?.classList.remove("now");
    this.#lit = word?.element;
    this.#lit?.classList.add("now");
  }

  /** As if it were typed, so that the browser's undo knows of it. */
  replace(text, start = this.box.selectionStart, end = this.box.selectionEnd) {
    this.box.focus();
    this.box.setSelectionRange(start, end);
    document.execCommand("insertText", false, text);
    this.#typedInARow = 0;
  }

  /** Put a mark such as [noise] between words. */
  insertMark(mark, start = this.box.selectionStart, end = this.box.selectionEnd) {
    const isLetter = (at) => /[\p{L}\p{N}\]}]/u.test(this.box.value[at] ?? "");
    this.replace(`${isLetter(start - 1) ? " " : ""}${mark}${isLetter(end) ? " " : ""}`, start, end);
  }

  /** The selection, widened to whole words. It does not wait for the server's list of them. */
  get wholeWords() {
    const { selectionStart: start, selectionEnd: end, value } = this.box;
    const [text, isCaret] = [value.slice(start, end), start === end];
    const before = isCaret || /^\S/.test(text) ? value.slice(0, start).match(/[\p{L}\p{N}'{}]*$/u)[0] : "";
    const after = isCaret || /\S$/.test(text) ? value.slice(end).match(/^[\p{L}\p{N}'{}]*/u)[0] : "";
    return [start - before.length, end + after.length];
  }

  /** Put braces around the selection or the word, or take them away. */
  toggleSpanish() {
    const { selectionStart, selectionEnd, value } = this.box;
    const [start, end] = selectionStart === selectionEnd ? this.wholeWords : [selectionStart, selectionEnd];
    const text = value.slice(start, end);
    this.replace(/[{}]/.test(text) ? text.replace(/[{}]/g, "") : text.replace(/^(\s*)(.*?)(\s*)$/s, "$1{$2}$3"), start, end);
    if (!text) this.box.setSelectionRange(start + 1, start + 1);
  }

  toDoubt(isBack = false) {
    const [doubts, at] = [this.words.filter((each) => each.is_doubtful), this.box.selectionEnd];
    const word = isBack ? doubts.findLast((each) => each.end < at) : doubts.find((each) => each.end > at);
    if (!word) return;
    this.box.focus();
    this.box.setSelectionRange(word.end, word.end);
    word.element.scrollIntoView({ block: "nearest" });
    this.#arrive();
  }

  #arrive() {
    this.#typedInARow = 0;
    this.#offer();
    this.dispatchEvent(new Event("word"));
  }

  #choose({ text, start, end, isCompletion }) {
    const isLast = isCompletion && end === this.box.value.length;
    this.replace(isLast ? `${text} ` : text, start, end);
    if (!isCompletion) this.toDoubt();
  }

  #onKey(event) {
    if (/^(Arrow|Home|End)/.test(event.key)) this.#typedInARow = 0;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    this.#offer();
    const offer = this.#offers[Number(event.key) - 1];
    if (event.key === "Enter") this.toDoubt(event.shiftKey);
    else if (offer) this.#choose(offer);
    else return;
    event.preventDefault();
  }

  /** One list serves every longer start too, unless the server had to cut it short. */
  #completing(start) {
    for (let length = SHORTEST_START; length <= start.length; length++) {
      const key = start.slice(0, length);
      const words = this.#completions.get(key);
      if (words === undefined) {
        this.#completions.set(key, null);
        const keep = (found) => (this.#completions.set(key, found), this.#offer());
        get("words/", { start: key }).then(keep, () => this.#completions.delete(key));
      }
      if (!words) return [];
      const longer = words.filter((word) => word.startsWith(start) && word !== start);
      if (words.length < MOST_FETCHED || longer.length >= MOST_OFFERS || key === start) return longer;
    }
    return [];
  }

  #offer() {
    const { selectionStart, selectionEnd: end, value } = this.box;
    const begun = value.slice(0, end).match(/[\p{L}']*$/u)[0];
    const isTyping = this.#typedInARow >= SHORTEST_START && !/^[\p{L}']/u.test(value.slice(end));
    const [word, ...others] = this.chosen;
    const completions = (isTyping && selectionStart === end ? this.#completing(begun.toLowerCase()) : []).map(
      (text) => ({ text: begun + text.slice(begun.length), start: end - begun.length, end, isCompletion: true }),
    );
    const corrections = others.length ? [] : (word?.corrections ?? []);
    const offers = (completions.length ? completions : corrections).slice(0, MOST_OFFERS);
    for (const each of this.words) each.element.classList.toggle("chosen", each === word && !others.length);
    if (JSON.stringify(offers) === JSON.stringify(this.#offers)) return;
    this.#offers = offers;
    this.offers.replaceChildren(
      ...offers.map((offer, index) => {
        const button = fromTemplate("offer", { text: offer.text, key: index + 1 });
        button.addEventListener("click", () => this.#choose(offer));
        return button;
      }),
    );
  }
}
