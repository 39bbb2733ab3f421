import { call, download } from "./api.js";
import { Player } from "./player.js";
import * as screen from "./screen.js";

const { $, onClick, show } = screen;
const MOST_SKIPS_REMEMBERED = 200;

const player = new Player($("play"), $("position"));
const text = $("text");
let skipped = [];
let segment = null;

const showSegment = screen.retryable(async () => {
  const isFirst = !screen.state();
  player.pause();
  show("loading");
  segment = await call("POST", "writing/next/", { exclude: skipped });
  if (!segment) return show("empty");
  player.load(await download(segment.audio));
  $("prompt").textContent = segment.prompt_text;
  text.value = segment.transcript?.text ?? "";
  screen.showKind(segment.transcript?.kind ?? "blank");
  show("ready");
  text.focus({ preventScroll: true });
  text.setSelectionRange(0, 0);
  if (!isFirst) player.play();
});

onClick("go", ["ready"], async () => {
  const { id, transcript } = segment;
  show("sending");
  if (transcript?.kind === "proposed") {
    await call("POST", `transcripts/${transcript.id}/review/`, { text: text.value });
  } else {
    await call("POST", `segments/${id}/transcript/`, { text: text.value, draft: transcript?.id });
  }
  screen.countOne();
  await showSegment();
});
onClick("play", ["ready"], () => player.toggle());
onClick("back", ["ready"], () => player.rewind(3));
onClick("skip", ["ready"], () => {
  skipped = [segment.id, ...skipped].slice(0, MOST_SKIPS_REMEMBERED);
  return showSegment();
});
onClick("flag", ["ready"], async () => {
  player.pause();
  const reason = await screen.ask("report");
  if (!reason) return;
  await call("POST", `recordings/${segment.recording}/report/`, { reason, segment: segment.id });
  await showSegment();
});
for (const key of document.querySelectorAll("[data-insert]")) {
  key.addEventListener("click", () => {
    text.setRangeText(key.dataset.insert, text.selectionStart, text.selectionEnd, "end");
    text.focus();
  });
}

screen.warnBeforeLeaving(
  () => screen.state() === "ready" && text.value !== (segment.transcript?.text ?? ""),
);
showSegment();
