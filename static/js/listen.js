import { call, download, get } from "./api.js";
import { Player } from "./player.js";
import * as screen from "./screen.js";

const { $, onClick, show } = screen;
const SHOWN = ["ready", "heard"];
const MOST_SKIPS_REMEMBERED = 200;

const player = new Player($("go"), $("position"));
let skipped = [];
let clips = [];

function soundOf(clip) {
  clip.sound ??= download(clip.audio).catch((error) => {
    clip.sound = null;
    throw error;
  });
  return clip.sound;
}

const showClip = screen.retryable(async () => {
  const isFirst = !screen.state();
  show("loading");
  if (!clips.length) {
    const query = { ties_only: $("task").dataset.tiesOnly, exclude: skipped };
    clips = await get("listening/next/", query);
  }
  const [clip, following] = clips;
  if (!clip) return show("empty");
  try {
    player.load(await soundOf(clip));
  } catch (error) {
    if (error.status === 404) return advance(); // Someone has just reported it.
    throw error;
  }
  $("prompt").textContent = clip.prompt_text;
  screen.showKind(clip.kind);
  show("ready");
  $("go").focus({ preventScroll: true });
  if (!isFirst) player.play();
  if (following) soundOf(following).catch(() => {});
});

function advance() {
  player.pause();
  clips.shift();
  return showClip();
}

async function submit(path, body) {
  show("sending");
  try {
    await call("POST", path, body);
    screen.countOne();
  } catch (error) {
    if (error.status !== 409) throw error; // A conflict means that the clip needs no more from us.
  }
  await advance();
}

const vote = (answer) => submit(`segments/${clips[0].id}/vote/`, answer);

player.audio.addEventListener("ended", () => screen.state() === "ready" && show("heard"));
onClick("go", SHOWN, () => player.toggle());
onClick("yes", ["heard"], () => vote({ yes: true }));
onClick("no", ["heard"], async () => {
  if (clips[0].kind === "sentence") return vote({ yes: false });
  const reason = await screen.ask("report");
  if (reason) await vote({ yes: false, reason });
});
onClick("skip", SHOWN, () => {
  skipped = [clips[0].id, ...skipped].slice(0, MOST_SKIPS_REMEMBERED);
  return advance();
});
onClick("flag", SHOWN, async () => {
  player.pause();
  const reason = await screen.ask("report");
  if (reason) await submit(`recordings/${clips[0].recording}/report/`, { reason, segment: clips[0].id });
});

showClip();
