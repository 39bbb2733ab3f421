// One sentence takes two taps: Record, and Stop, which saves it and brings the next.
import { advice, Microphone, obstacle } from "./microphone.js";
import * as outbox from "./outbox.js";
import { Player } from "./player.js";
import * as screen from "./screen.js";
import * as speakers from "./speakers.js";
import { fetchSpoken, hush, say } from "./spoken.js";
import { FEWEST_PROMPTS, onlyOne, promptsFor } from "./stock.js";
import * as takes from "./takes.js";

const { $, onClick, show } = screen;
const page = $("task").dataset;
const { kind } = page;
// Stop this long before the server's limit, to leave room for the tail.
const MARGIN_MS = 2000;
// The longest take, at 64 kbit/s, and as much again to spare.
const ROOM_NEEDED = 2 * 8 * page.longestMs;
const FASTEST_MS_PER_LETTER = 35;
const HOUR_MS = 3_600_000;

const microphone = new Microphone();
const player = new Player($("play"));
let speaker, stock, prompt, wasHeard;
// The take before this one, which can still be played or redone.
let last = null;

const ignore = () => {};
const seconds = (number) => new Promise((resolve) => setTimeout(resolve, 1000 * number));

async function hearPrompt() {
  const heard = prompt;
  if ((await say(heard.spoken, $("hear"))) && prompt === heard) wasHeard = true;
}

function display(next) {
  prompt = next;
  wasHeard = false;
  $("prompt").textContent = prompt?.text ?? "";
  $("hear").hidden = !prompt?.spoken;
}

async function refillOrBorrow() {
  const refilled = outbox.sendCalls().then(() => stock.refill());
  const { filledAt } = await stock.read();
  const spares = filledAt ? [] : (await promptsFor({ by_ear: speaker.by_ear }, kind).read()).items;
  if (!spares.length) return refilled;
  const fresh = await Promise.race([refilled.catch(ignore), seconds(3)]);
  return fresh ?? stock.hold(spares.sort(() => Math.random() - 0.5));
}

const showPrompt = screen.retryable(async (wanted) => {
  let { items } = await stock.read();
  if (!items.length) {
    show("loading");
    ({ items } = await refillOrBorrow());
  } else if (items.length === FEWEST_PROMPTS || items.length % 25 === 0) stock.refill().catch(ignore);
  display(items.find((each) => each.id === wanted?.id) ?? items[0]);
  show(prompt ? "ready" : "empty");
  $("go").focus({ preventScroll: true });
  if (prompt?.spoken && speaker.by_ear) hearPrompt().catch(screen.complain);
});

function setLast(take, fault) {
  last = take;
  $("last").hidden = !take;
  $("advice").textContent = fault ? advice(fault) : "";
  $("advice").hidden = !fault;
}

function microphoneIsFine() {
  $("check").hidden = true;
  localStorage.setItem("microphone checked", "yes");
}

async function stop() {
  microphone.stop();
  show("ending");
  const said = prompt;
  const { items } = await stock.read();
  const isSilent = microphone.fault() === "silent";
  if (!isSilent && screen.state() === "ending") display(items.find((each) => each.id !== said.id) ?? said);
}

function showLevel(level, elapsedMs) {
  $("level").value = level;
  $("clock").textContent = new Date(elapsedMs).toISOString().slice(14, 19).replace(/^0/, "");
  if (elapsedMs > page.longestMs - MARGIN_MS && screen.state() === "recording") stop();
}

async function requireRoom() {
  const { quota, usage } = (await navigator.storage?.estimate?.()) ?? {};
  if (quota - usage < ROOM_NEEDED) throw new Error(page.full);
}

async function record(replaced) {
  hush();
  player.pause();
  show("starting");
  await requireRoom();
  await microphone.open();
  if (replaced) display(replaced.of);
  const said = prompt;
  const isRepeated = wasHeard || Boolean(replaced?.isRepeated);
  const fields = { speaker: speaker.id, name: speaker.name, prompt: said.id, text: said.text, isRepeated };
  const chunks = [];
  let fault;
  const take = await takes
    .make(fields, async (keep) => {
      const result = await microphone.record({
        onChunk: (chunk) => (chunks.push(chunk), keep(chunk).catch(() => microphone.stop())),
        onStart: () => (show("recording"), $("go").focus({ preventScroll: true })),
        onLevel: showLevel,
      });
      const isTooShort = kind === "sentence" && result.elapsedMs < FASTEST_MS_PER_LETTER * said.text.length;
      fault = result.fault ?? (isTooShort ? "cut" : null);
      // A long take is for the server to judge: this check is rougher, and must lose nothing.
      return fault === "silent" && result.elapsedMs < 30_000 ? null : { elapsedMs: result.elapsedMs };
    })
    .catch((error) => {
      display(said);
      throw error.name === "QuotaExceededError" ? new Error(page.full) : error;
    });
  if (!take) {
    display(said);
    wasHeard = isRepeated;
    throw new Error(advice("silent"));
  }
  if (!fault) microphoneIsFine();
  if (replaced) await outbox.discard(replaced.id);
  player.load(new Blob(chunks, { type: take.type }));
  await stock.use(said.id);
  setLast({ ...take, of: said }, fault);
  outbox.send();
  await showPrompt(prompt);
}

async function checkMicrophone() {
  setLast(null);
  const { fault } = await microphone.recordWhole({
    onStart: () => show("checking"),
    onLevel: (level, elapsedMs) => (showLevel(level, elapsedMs), elapsedMs > 2500 && microphone.stop()),
  });
  const isFine = !fault || fault === "cut";
  setLast(null, isFine ? "fine" : fault);
  if (isFine) microphoneIsFine();
  show("ready");
}

async function passOver(action, body) {
  await outbox.later("POST", `prompts/${prompt.id}/${action}/`, { speaker: speaker.id, ...body });
  await stock.use(prompt.id);
  await showPrompt();
}

async function showSpeaker() {
  const everyone = await speakers.list(JSON.parse($("speakers").textContent));
  [speaker] = everyone;
  if (!speaker) return location.replace(`${page.consent}?then=${location.pathname}`);
  const name = (each) => each.name || page.ownName;
  $("speaker-name").textContent = name(speaker);
  const choices = everyone.map((each) => screen.fromTemplate("speaker-choice", { name: name(each) }, each.id));
  $("speaker-choices").replaceChildren(...choices);
  stock = $("only") ? onlyOne(JSON.parse($("only").textContent)) : promptsFor(speaker, kind);
  setLast(null);
  await showPrompt();
}

/** Hold prompts of both kinds for everyone on this phone, and for whoever is added offline. */
async function stockUp() {
  await outbox.send();
  const before = JSON.stringify(speaker);
  await speakers.refresh();
  const everyone = await speakers.list();
  if (JSON.stringify(everyone[0]) !== before && screen.state() === "ready") await showSpeaker();
  const spares = [{ by_ear: false }, ...(everyone.some((each) => each.name) ? [{ by_ear: true }] : [])];
  for (const each of [...everyone, ...spares]) {
    for (const held of ["sentence", "question"].map((which) => promptsFor(each, which))) {
      let { items, filledAt } = await held.read();
      const age = Date.now() - filledAt;
      const isLow = each.id && items.length < FEWEST_PROMPTS && age > 10_000;
      if (isLow || age > HOUR_MS) ({ items } = await held.refill());
      for (const { spoken } of each.by_ear ? items : []) await fetchSpoken(spoken);
    }
  }
}

onClick("go", ["ready", "recording"], (state) => (state === "ready" ? record() : stop()));
onClick("redo", ["ready", "empty"], () => record(last));
onClick("play", ["ready", "empty"], () => player.toggle());
onClick("hear", ["ready"], hearPrompt);
onClick("check", ["ready"], checkMicrophone);
onClick("skip", ["ready"], () => passOver("skip"));
onClick("flag", ["ready"], async () => {
  const reason = await screen.ask("report");
  if (reason) await passOver("report", { reason });
});
onClick("speaker", ["ready", "empty", "stuck"], async () => {
  const id = await screen.ask("who");
  if (id) await speakers.choose({ id }).then(showSpeaker);
});

screen.warnBeforeLeaving(() => ["recording", "ending"].includes(screen.state()));
$("check").hidden = Boolean(localStorage.getItem("microphone checked"));
await showSpeaker();
if (obstacle()) screen.complain(obstacle());
requireRoom().catch(screen.complain);
addEventListener("online", () => stockUp().catch(ignore));
stockUp().catch(ignore);
