// Correct one subtitle at a time, beside the video and its Spanish.
import { call } from "./api.js";

const element = (id) => document.getElementById(id);
const form = element("editor");
const { text, said, start, end } = form.elements;
const list = element("cues");
const NEW_MS = 2000;
// What was typed and not yet saved, by the subtitle's id. A new subtitle has the id 0.
const drafts = new Map();
const rows = new Map();
let video, track, path, current;
let stopAt = Infinity;

const now = () => Math.round(1000 * video.currentTime);
const clock = (ms) => new Date(ms).toISOString().slice(ms < 3_600_000 ? 14 : 12, 19);
const typed = () => ({
  text: text.value,
  said: said?.value ?? "",
  start_ms: Math.round(1000 * start.value),
  end_ms: Math.round(1000 * end.value),
});

function drawList() {
  const ids = new Set(track.all.map((each) => each.id));
  for (const [id, row] of rows) if (!ids.has(id)) rows.delete(id) && row.remove();
  let place = list.firstElementChild;
  for (const each of track.all) {
    if (!rows.has(each.id)) rows.set(each.id, element("cue").content.firstElementChild.cloneNode(true));
    const row = rows.get(each.id);
    if (row === place) place = place.nextElementSibling;
    else list.insertBefore(row, place);
    if (row.subtitle === each) continue;
    row.subtitle = each;
    row.querySelector("time").textContent = clock(each.start_ms);
    row.querySelector("span").textContent = each.text;
    row.classList.toggle("approved", each.is_approved);
  }
}

function choose(subtitle) {
  const before = rows.get(current?.id)?.firstElementChild;
  before?.removeAttribute("aria-current");
  before?.classList.toggle("unsaved", drafts.has(current.id));
  current = subtitle;
  const shown = drafts.get(subtitle.id) ?? subtitle;
  [text.value, start.value, end.value] = [shown.text, shown.start_ms / 1000, shown.end_ms / 1000];
  if (said) [said.value, element("said").hidden] = [shown.said, !subtitle.sentence];
  element("problem").hidden = true;
  const row = rows.get(subtitle.id);
  row?.firstElementChild.setAttribute("aria-current", "true");
  if (row) list.scrollTop = row.offsetTop - list.clientHeight / 3;
}

function replay() {
  [video.currentTime, stopAt] = [Number(start.value), 1000 * end.value];
  video.play().catch(() => {});
}

function add() {
  video.pause();
  const next = track.all.find((each) => each.start_ms > now())?.start_ms ?? Infinity;
  choose({ id: 0, text: "", said: "", start_ms: now(), end_ms: Math.min(now() + NEW_MS, next) });
  text.focus();
}

/** While the film just plays, the editor keeps up with it. */
function follow() {
  if (now() >= stopAt) video.pause();
  if (video.paused || stopAt < Infinity || drafts.has(current.id)) return;
  const showing = track.from(now());
  if (showing && showing !== current && showing.start_ms <= now()) choose(showing);
}

async function sending(request) {
  const button = form.querySelector(".main");
  if (button.disabled) return;
  button.disabled = true;
  try {
    await request(current);
  } catch (problem) {
    Object.assign(element("problem"), { textContent: problem.message, hidden: false });
  } finally {
    button.disabled = false;
  }
}

async function approve({ id }) {
  const [sent, draft] = [typed(), drafts.get(id)];
  const changed = await call("POST", id ? `${path}${id}/` : path, sent);
  const isUntouched = drafts.get(id) === draft;
  if (isUntouched) drafts.delete(id);
  for (const each of track.all) if (each.sentence === changed[0].sentence) each.said = changed[0].said;
  track.put(changed);
  if (current.id !== id || !isUntouched) return;
  const next = track.from(sent.end_ms);
  choose(next ?? changed[0]);
  if (next) replay();
}

async function remove({ id, start_ms }) {
  if (id && !confirm(form.dataset.sure)) return;
  if (id) await call("DELETE", `${path}${id}/`);
  drafts.delete(id);
  track.remove(id);
  goTo(start_ms);
}

function goTo(ms) {
  if (track.all.length) choose(track.from(ms) ?? track.all.at(-1));
  else add();
}

export function edit(...given) {
  [video, track, path] = given;
  form.hidden = list.hidden = false;
  drawList();
  goTo(now());
  track.addEventListener("change", drawList);
  video.addEventListener("timeupdate", follow);
  video.addEventListener("pause", () => (stopAt = Infinity));
  list.addEventListener("click", ({ target }) => {
    if (!target.closest("li")) return;
    choose(target.closest("li").subtitle);
    replay();
  });
  form.addEventListener("input", () => drafts.set(current.id, typed()));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    sending(approve);
  });
  form.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  });
  text.addEventListener("focus", () => stopAt === Infinity && video.pause());
  for (const button of form.querySelectorAll("[data-now]")) {
    button.addEventListener("click", () => {
      form.elements[button.dataset.now].value = now() / 1000;
      drafts.set(current.id, typed());
    });
  }
  element("replay").addEventListener("click", replay);
  element("add").addEventListener("click", add);
  element("remove").addEventListener("click", () => sending(remove));
  addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());
}
