// Draws a sound, or a window of it, with its silenced spans and where it plays.

const BAR = 3;

export class Wave {
  window = null;
  #bars = { heights: [] };

  constructor(canvas, sound) {
    Object.assign(this, { canvas, sound });
    sound.addEventListener("move", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(canvas);
    canvas.addEventListener("click", ({ offsetX }) => {
      const [from, to] = this.#bounds();
      sound.seek(from + ((to - from) * offsetX) / canvas.clientWidth);
    });
  }

  #bounds() {
    return this.window ?? [this.sound.start, this.sound.end];
  }

  #heights(count) {
    const { samples } = this.sound;
    const [first, last] = this.#bounds().map((ms) => this.sound.indexOf(ms));
    const key = `${count} ${first} ${last}`;
    if (this.#bars.key !== key || this.#bars.samples !== samples) {
      const peaks = new Float32Array(count);
      for (let at = first; at < Math.min(last, samples.length); at++) {
        const bar = Math.floor(((at - first) * count) / (last - first));
        peaks[bar] = Math.max(peaks[bar], Math.abs(samples[at]));
      }
      const loudest = Math.max(...peaks, 0.01);
      this.#bars = { key, samples, heights: peaks.map((each) => (each / loudest) ** 0.7) };
    }
    return this.#bars.heights;
  }

  draw() {
    const { canvas, sound } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!width || !sound.samples.length) return;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    const [soft, blue, red, ink] = ["edge", "blue", "red", "ink"].map((dye) => style.getPropertyValue(`--${dye}`));
    const [from, to] = this.#bounds();
    const x = (ms) => ((ms - from) * width) / (to - from);
    const now = x(sound.now);
    this.#heights(Math.ceil(width / BAR)).forEach((share, bar) => {
      pen.fillStyle = bar * BAR < now ? blue : soft;
      pen.fillRect(bar * BAR, (height * (1 - share)) / 2, BAR - 1, Math.max(height * share, 1));
    });
    pen.fillStyle = ink;
    pen.fillRect(now - 1, 0, 2, height);
    [pen.fillStyle, pen.globalAlpha] = [red, 0.45];
    for (const span of sound.silent) pen.fillRect(x(span.start_ms), 0, x(span.end_ms) - x(span.start_ms), height);
    canvas.ariaValueNow = Math.round((100 * now) / width);
  }
}
