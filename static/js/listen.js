import { call, download } from "./api.js";
import * as outbox from "./outbox.js";
import { Player } from "./player.js";
import * as screen from "./screen.js";
import { fetchSpoken, hush, say } from "./spoken.js";
import { Stock } from "./stock.js";
import { db } from "./store.js";

const { $, onClick, show } = screen;
const SHOWN = ["ready", "heard"];
const BATCH = 30;
const MOST_SKIPS_REMEMBERED = 100;

const player = new Player($("go"), $("position"));
const { tiesOnly } = $("task").dataset;
const downloads = new Map();
let skipped = [];
let clip = null;
let sound = null;
// The clip of the latest vote, and its sound.
let voted = null;

const ignore = () => {};
const stock = new Stock(`clips ${tiesOnly}`, (held) =>
  call("POST", "listening/next/", {
    count: BATCH,
    ties_only: tiesOnly,
    by_ear: $("by-ear").checked,
    exclude: skipped,
    keep: held.map((each) => each.id),
  }),
);

async function soundOf({ id, audio }) {
  const held = await db.get("sounds", id);
  if (held) return new Blob([held], { type: "audio/mpeg" });
  if (!downloads.has(id)) {
    const keep = async (sound) => (await db.put("sounds", await sound.arrayBuffer(), id).catch(ignore), sound);
    downloads.set(id, download(audio).then(keep).finally(() => downloads.delete(id)));
  }
  return downloads.get(id);
}

/** Hold the sound of the whole batch, and of nothing that has left it. */
async function holdSounds({ items }) {
  for (const id of await db.getAllKeys("sounds")) {
    if (!items.some((each) => each.id === id)) await db.delete("sounds", id);
  }
  for (const each of items) {
    await soundOf(each).catch((error) => error.isRefusal || Promise.reject(error));
    if (each.spoken) await fetchSpoken(each.spoken);
  }
}

function present(state) {
  player.load(sound);
  $("prompt").textContent = clip.prompt_text;
  $("hear").hidden = !clip.spoken;
  $("suspect").hidden = !clip.is_suspect;
  screen.showKind(clip.kind);
  show(state);
  $("go").focus({ preventScroll: true });
}

function offerUndo(of) {
  voted = of;
  $("undo").hidden = !voted;
}

const showClip = screen.retryable(async () => {
  const isFirst = !clip;
  const fits = ({ items }) => items.filter((each) => !$("by-ear").checked || each.kind === "question");
  let clips = fits(await stock.read());
  const isFresh = !clips.length;
  if (isFresh) {
    show("loading");
    await outbox.sendCalls();
    clips = fits(await stock.refill());
  }
  const held = await db.getAllKeys("sounds");
  clip = clips.find((each) => held.includes(each.id)) ?? clips[0];
  if (!clip) return show("empty");
  if (!held.includes(clip.id)) show("loading");
  try {
    sound = await soundOf(clip);
  } catch (error) {
    if (error.status === 404) return advance(); // Someone has just reported it.
    throw error;
  }
  present("ready");
  if (!isFirst) player.play();
  if (isFresh) stock.read().then(holdSounds).catch(ignore);
  else if (isFirst || clips.length === BATCH / 2) stock.refill().then(holdSounds).catch(ignore);
});

async function advance() {
  hush();
  player.pause();
  await stock.use(clip.id);
  db.delete("sounds", clip.id);
  await showClip();
}

async function submit(path, body, undoable = null) {
  show("sending");
  await outbox.later("POST", path, body);
  offerUndo(undoable);
  screen.countOne();
  await advance();
}

const vote = (answer) => submit(`segments/${clip.id}/vote/`, answer, { clip, sound });

player.audio.addEventListener("ended", () => screen.state() === "ready" && show("heard"));
onClick("go", SHOWN, () => (hush(), player.toggle()));
onClick("hear", SHOWN, () => (player.pause(), say(clip.spoken, $("hear"))));
onClick("yes", ["heard"], () => vote({ yes: true }));
onClick("no", ["heard"], async () => {
  const reason = await screen.ask(clip.kind === "sentence" ? "fault" : "report");
  if (reason) await vote({ yes: false, reason });
});
onClick("undo", [...SHOWN, "empty", "stuck"], async () => {
  hush();
  ({ clip, sound } = voted);
  offerUndo(null);
  await outbox.later("DELETE", `segments/${clip.id}/vote/`);
  screen.countOne(-1);
  present("heard");
});
onClick("skip", SHOWN, () => {
  skipped = [clip.id, ...skipped].slice(0, MOST_SKIPS_REMEMBERED);
  return advance();
});
onClick("flag", SHOWN, async () => {
  player.pause();
  const reason = await screen.ask("report");
  if (reason) await submit(`recordings/${clip.recording}/report/`, { reason, segment: clip.id });
});
$("by-ear").addEventListener("change", async () => {
  await db.put("values", $("by-ear").checked, "by ear");
  player.pause();
  clip = null;
  showClip();
});

$("by-ear").checked = (await db.get("values", "by ear")) ?? $("by-ear").checked;
if (!(await stock.read()).filledAt) await stock.hold(JSON.parse($("first").textContent));
showClip();
