import { call, download } from "./api.js";
import { Autosave } from "./autosave.js";
import { Editor } from "./editor.js";
import { Player } from "./player.js";
import { spanChooser } from "./privacy.js";
import * as screen from "./screen.js";
import { Sound } from "./sound.js";
import { Wave } from "./wave.js";

const { $, show } = screen;
const MOST_SKIPS_REMEMBERED = 200;
const WORD_MARGIN_MS = 120;
const PRIVATE = "[private]";

const text = $("text");
const sound = new Sound($("play"));
const beside = new Player();
const editor = new Editor(text, $("mirror"), $("offers"));
const autosave = new Autosave(editor);
const chooseSpan = spanChooser(sound, editor);
// Set when one segment was asked for, and the writer then goes back to where they came from.
const { only, back } = $("task").dataset;
let skipped = [];
let task = null;

const onClick = (id, action) => screen.onClick(id, ["ready"], action);
const post = (action, body) => call("POST", `segments/${task.segment.id}/${action}/`, body);
const typed = () => ({ text: text.value, seen: task.seen?.id });

function showSpans(spans) {
  const at = sound.now;
  sound.silence(spans);
  sound.seek(at);
  const seconds = (ms) => ((ms - sound.start) / 1000).toFixed(1);
  const chips = spans.map((span) => {
    const button = screen.fromTemplate("span", { time: `${seconds(span.start_ms)}–${seconds(span.end_ms)} s` });
    button.addEventListener("click", () =>
      call("DELETE", `segments/${task.segment.id}/private/${span.id}/`).then(showSpans, screen.complain),
    );
    return button;
  });
  $("spans").replaceChildren(...chips);
}

function showAround({ segment, number, of, before, after, changes }) {
  $("prompt").textContent = segment.prompt_text;
  $("part").textContent = `${number}/${of}`;
  $("history").href = `/write/answers/${segment.recording}/`;
  for (const [id, neighbour, words] of [["before", before, [-5]], ["after", after, [0, 5]]]) {
    $(id).hidden = !neighbour;
    $(id).querySelector("bdi").textContent = neighbour?.text.split(" ").slice(...words).join(" ") || "…";
  }
  $("changes").hidden = changes.every(([change]) => change === "same");
  $("changed").replaceChildren(
    ...changes.flatMap(([change, words]) => {
      const element = document.createElement({ removed: "del", added: "ins" }[change] ?? "span");
      element.textContent = words;
      return [element, " "];
    }),
  );
}

async function present(next) {
  const isFirst = !task;
  await sound.load(await download(next.segment.audio), next.segment, []);
  task = next;
  showSpans(task.private);
  showAround(task);
  await autosave.begin(task);
  screen.showKind(task.is_review ? "review" : task.seen ? task.seen.kind.replace(/gold|proposed/, "own") : "blank");
  show("ready");
  // On a phone, the keyboard would hide half of a text that may need no typing.
  if (matchMedia("(hover: hover)").matches || !text.value) text.focus({ preventScroll: true });
  if (!isFirst) sound.player.play();
}

const showNext = screen.retryable(async (given) => {
  sound.player.pause();
  beside.pause();
  show("loading");
  const next =
    given ??
    (await (only
      ? call("POST", `segments/${only}/open/`)
      : call("POST", "writing/next/", { exclude: skipped, after: task?.segment.id })));
  return next ? present(next) : show("empty");
});

const goOn = () => (only ? location.assign(back) : showNext());

async function recut(action, body) {
  show("sending");
  await showNext(await autosave.end(() => post(action, body)));
}

function hearWord() {
  const { chosen } = editor;
  if (chosen[0]?.start_ms === undefined) return;
  beside.pause();
  sound.hear(chosen[0].start_ms - WORD_MARGIN_MS, chosen.at(-1).end_ms + WORD_MARGIN_MS);
}

function toggled(id) {
  $(id).ariaPressed = $(id).ariaPressed !== "true";
  return $(id).ariaPressed === "true";
}

onClick("go", async () => {
  show("sending");
  await autosave.end(() =>
    task.is_review ? call("POST", `transcripts/${task.seen.id}/review/`, typed()) : post("transcript", typed()),
  );
  screen.countOne();
  await goOn();
});
onClick("skip", async () => {
  show("sending");
  await autosave.leave();
  skipped = [task.segment.id, ...skipped].slice(0, MOST_SKIPS_REMEMBERED);
  await goOn();
});
onClick("flag", async () => {
  sound.player.pause();
  const reason = await screen.ask("report");
  if (!reason) return;
  const { recording, id } = task.segment;
  await autosave.end(() => call("POST", `recordings/${recording}/report/`, { reason, segment: id }));
  await (only ? location.assign("/write/") : showNext());
});

onClick("play", () => (beside.pause(), sound.toggle()));
onClick("back", () => (sound.seek(sound.now - 3000), sound.player.play()));
onClick("slow", () => (sound.isSlow = toggled("slow")));
onClick("loop", () => (sound.isLooping = toggled("loop")));
onClick("word", hearWord);
for (const id of ["before", "after"]) {
  onClick(id, async () => {
    sound.player.pause();
    if (!beside.audio.paused) return beside.pause();
    beside.load(await download(`/api/segments/${task[id].id}/audio/`));
    const nearEnd = () => (beside.audio.currentTime = Math.max(beside.audio.duration - 4, 0));
    beside.audio.onloadedmetadata = id === "before" ? nearEnd : null;
    beside.play();
  });
}

onClick("doubt", () => editor.toDoubt());
onClick("spanish", () => editor.toggleSpanish());
onClick("private", async () => {
  const words = editor.wholeWords;
  const span = await chooseSpan();
  if (!span) return;
  showSpans(await post("private", span));
  editor.insertMark(PRIVATE, ...words);
});
onClick("split", () => {
  const at = Math.round(sound.now);
  const isTimed = editor.words[0]?.start_ms !== undefined;
  const first = editor.words.find((word) => word.start_ms + word.end_ms >= 2 * at);
  const cut = isTimed ? (first?.start ?? text.value.length) : text.selectionStart;
  return recut("split", { ...typed(), at_ms: at, text: text.value.slice(0, cut), rest: text.value.slice(cut) });
});
onClick("merge", () => recut("merge", typed()));

for (const key of document.querySelectorAll("[data-letter], [data-mark]")) {
  const { letter, mark } = key.dataset;
  key.addEventListener("click", () => (letter ? editor.replace(letter) : editor.insertMark(mark)));
}
// A button must not take the caret away, which would close a phone's keyboard.
for (const row of document.querySelectorAll(".keys")) row.addEventListener("mousedown", (event) => event.preventDefault());
$("wave").addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) sound.seek(sound.now + step * (event.shiftKey ? 1000 : 100));
});

new Wave($("wave"), sound);
editor.addEventListener("word", hearWord);
sound.addEventListener("move", () => editor.light(sound.audio.paused ? -1 : sound.now));
showNext();
