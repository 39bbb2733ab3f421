// A line of a long recording, whose start and end a listener drags on its wave or with sliders.
import { download } from "./api.js";
import { $, complain } from "./screen.js";
import { Sound } from "./sound.js";
import { Wave } from "./wave.js";

const EDGE_MS = 1500;
const canvas = $("wave");
const [start, end] = [$("start"), $("end")];
const sound = new Sound($("play"));
const wave = new Wave(canvas, sound);
const whole = { start_ms: Number(start.min), end_ms: Number(start.max) };
let dragged = null;

function shade() {
  sound.silent = [
    { start_ms: whole.start_ms, end_ms: start.valueAsNumber },
    { start_ms: end.valueAsNumber, end_ms: whole.end_ms },
  ];
  wave.draw();
}

function hearEdge(slider) {
  const [from, to] = [start.valueAsNumber, end.valueAsNumber];
  if (slider === start) sound.hear(from, Math.min(from + EDGE_MS, to));
  else sound.hear(Math.max(to - EDGE_MS, from), to);
}

const timeOf = ({ offsetX }) => whole.start_ms + ((whole.end_ms - whole.start_ms) * offsetX) / canvas.clientWidth;

function drag(event) {
  if (!dragged) return;
  dragged.value = timeOf(event);
  shade();
}

canvas.addEventListener("pointerdown", (event) => {
  dragged = timeOf(event) < (start.valueAsNumber + end.valueAsNumber) / 2 ? start : end;
  canvas.setPointerCapture(event.pointerId);
  drag(event);
});
canvas.addEventListener("pointermove", drag);
canvas.addEventListener("pointercancel", () => (dragged = null));
// A click ends each drag, and the wave has by then moved the sound to it.
canvas.addEventListener("click", () => (hearEdge(dragged), (dragged = null)));
for (const slider of [start, end]) {
  slider.addEventListener("input", shade);
  slider.addEventListener("change", () => hearEdge(slider));
}
$("play").addEventListener("click", () => {
  if (sound.audio.paused) sound.hear(start.valueAsNumber, end.valueAsNumber);
  else sound.player.pause();
});
sound.audio.addEventListener("play", () => ($("yes").disabled = $("no").disabled = false));

try {
  await sound.load(await download(canvas.dataset.audio), whole, []);
  shade();
  $("play").disabled = false;
} catch (error) {
  complain(error);
}
