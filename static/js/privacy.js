// The dialog in which a writer fits a private span to the sound.
import { $, ask } from "./screen.js";
import { Wave } from "./wave.js";

const AROUND_MS = 4000;
// A model's word starts late and ends early, so a span reaches into the pauses beside it.
const LEAST_MARGIN_MS = 120;
const MOST_MARGIN_MS = 400;
const UNTIMED_MS = 1000;

function guess(sound, editor) {
  const { chosen, words } = editor;
  const [first, last] = [chosen[0], chosen.at(-1)];
  if (first?.start_ms === undefined) return [sound.now, sound.now + UNTIMED_MS];
  const margin = (gap) => Math.max(LEAST_MARGIN_MS, Math.min(Number.isNaN(gap) ? Infinity : gap, MOST_MARGIN_MS));
  const [before, after] = [words[words.indexOf(first) - 1], words[words.indexOf(last) + 1]];
  return [first.start_ms - margin(first.start_ms - before?.end_ms), last.end_ms + margin(after?.start_ms - last.end_ms)];
}

/** Return a function that resolves to the span that the writer has agreed to, if any. */
export function spanChooser(sound, editor) {
  const wave = new Wave($("private-wave"), sound);
  const sliders = [$("private-from"), $("private-to")];
  let earlier = [];
  const span = () => {
    const [start_ms, end_ms] = sliders.map((each) => each.valueAsNumber).sort((a, b) => a - b);
    return { start_ms, end_ms };
  };
  const mark = () => ((sound.silent = [...earlier, span()]), wave.draw());
  const hear = (silent, around) => {
    sound.silence(silent);
    mark();
    sound.hear(span().start_ms - around, span().end_ms + around);
  };
  for (const each of sliders) each.addEventListener("input", mark);
  $("hear-private").addEventListener("click", () => hear(earlier, 0));
  $("hear-rest").addEventListener("click", () => hear([...earlier, span()], 1500));

  return async () => {
    const edges = guess(sound, editor);
    sound.player.pause();
    earlier = sound.silent;
    wave.window = [Math.max(edges[0] - AROUND_MS, sound.start), Math.min(edges[1] + AROUND_MS, sound.end)].map(Math.round);
    sliders.forEach((each, index) => Object.assign(each, { min: wave.window[0], max: wave.window[1], value: edges[index] }));
    mark();
    const isAgreed = await ask("private-dialog");
    sound.silence(earlier);
    return isAgreed ? span() : null;
  };
}
