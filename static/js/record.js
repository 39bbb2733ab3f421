import { call, get } from "./api.js";
import { Microphone, obstacle } from "./microphone.js";
import { Player } from "./player.js";
import * as screen from "./screen.js";

const { $, onClick, show } = screen;
const page = $("task").dataset;
const { kind, speaker } = page;
// Stop this long before the server's limit, to leave room for the tail.
const MARGIN_MS = 1200;
const REFUSED = 422;

const microphone = new Microphone();
const player = new Player($("play"));
let prompts = [];
let take = null;

const showPrompt = screen.retryable(async () => {
  if (!prompts.length) {
    show("loading");
    prompts = await get("prompts/next/", { kind, speaker });
  }
  $("prompt").textContent = prompts[0]?.text ?? "";
  show(prompts.length ? "ready" : "empty");
  $("go").focus({ preventScroll: true });
});

function advance() {
  prompts.shift();
  return showPrompt();
}

function stop() {
  show("ending");
  microphone.stop();
}

async function record() {
  if (obstacle()) throw new Error(page[obstacle()]);
  player.pause();
  show("starting");
  await microphone.start().catch((error) => {
    throw new Error(error.name === "NotAllowedError" ? page.denied : page.noMicrophone);
  });
  show("recording");
  $("go").focus({ preventScroll: true });
  const started = performance.now();
  const ticker = setInterval(() => {
    const elapsed = performance.now() - started;
    $("level").value = microphone.level();
    $("clock").textContent = new Date(elapsed).toISOString().slice(14, 19).replace(/^0/, "");
    if (elapsed > page.longestMs - MARGIN_MS && screen.state() === "recording") stop();
  }, 80);
  take = { id: crypto.randomUUID(), sound: await microphone.take };
  clearInterval(ticker);
  player.load(take.sound);
  show("review");
}

async function send() {
  player.pause();
  show("sending");
  const form = new FormData();
  form.set("speaker", speaker);
  form.set("prompt", prompts[0].id);
  form.set("audio", take.sound, "take");
  try {
    await call("PUT", `recordings/${take.id}/`, form);
  } catch (error) {
    if (error.status !== REFUSED || error.code !== "silent") throw error;
    take = null;
    show("ready");
    return screen.complain(error);
  }
  take = null;
  screen.countOne();
  await advance();
}

const MAIN = { ready: record, recording: stop, review: send };
onClick("go", Object.keys(MAIN), (state) => MAIN[state]());
onClick("redo", ["review"], record);
onClick("play", ["review"], () => player.toggle());
onClick("skip", ["ready"], () => {
  // Losing a skip costs nothing, so the next prompt does not wait for it.
  const skipped = call("POST", `prompts/${prompts[0].id}/skip/`, { speaker }).catch(() => {});
  return prompts.length > 1 ? advance() : (show("loading"), skipped.then(advance));
});
onClick("flag", ["ready"], async () => {
  const reason = await screen.ask("report");
  if (!reason) return;
  await call("POST", `prompts/${prompts[0].id}/report/`, { speaker, reason });
  await advance();
});

screen.warnBeforeLeaving(() => take || screen.state() === "recording");
await showPrompt();
if (obstacle()) screen.complain(new Error(page[obstacle()]));
