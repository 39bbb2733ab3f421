// A segment's sound on the desk. Times are milliseconds of the whole recording.
import { Player } from "./player.js";

const RATE = 32_000;
const SLOW = 0.7;

function wav(samples) {
  const [riff, wave, fmt, data] = [0x46464952, 0x45564157, 0x20746d66, 0x61746164];
  const header = [riff, 36 + samples.byteLength, wave, fmt, 16, 0x10001, RATE, 2 * RATE, 0x100002, data];
  return new Blob([Uint32Array.of(...header, samples.byteLength), samples], { type: "audio/wav" });
}

export class Sound extends EventTarget {
  samples = new Float32Array();
  silent = [];
  isLooping = false;
  /** The stretch that plays, if not the whole. */
  #stretch = null;
  #frame;

  constructor(button) {
    super();
    this.player = new Player(button);
    this.audio = this.player.audio;
    this.audio.addEventListener("play", () => this.#follow());
    this.audio.addEventListener("ended", () => this.#finish());
  }

  /** An excerpt starts a little early, by an unknown amount, and ends within a frame of its end. */
  async load(mp3, { start_ms, end_ms }, silent) {
    const decoded = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await mp3.arrayBuffer());
    this.samples = decoded.getChannelData(0).slice(-((end_ms - start_ms) * RATE) / 1000);
    [this.start, this.end] = [start_ms, end_ms];
    this.silence(silent);
  }

  indexOf(ms) {
    return Math.max(Math.round(((ms - this.start) * RATE) / 1000), 0);
  }

  /** It plays from a WAV, because a browser seeks only roughly in an MP3. */
  silence(spans) {
    const samples = Int16Array.from(this.samples, (each) => 32_767 * Math.max(-1, Math.min(each, 1)));
    for (const span of spans) samples.fill(0, this.indexOf(span.start_ms), this.indexOf(span.end_ms));
    this.silent = spans;
    this.#stretch = null;
    this.player.load(wav(samples));
    this.#announce();
  }

  get now() {
    return this.start + 1000 * this.audio.currentTime;
  }

  set isSlow(is) {
    this.audio.playbackRate = this.audio.defaultPlaybackRate = is ? SLOW : 1;
  }

  seek(ms) {
    this.#stretch = null;
    this.audio.currentTime = (Math.max(this.start, Math.min(ms, this.end)) - this.start) / 1000;
    this.#announce();
  }

  toggle() {
    this.#stretch = null;
    this.player.toggle();
  }

  /** Play a stretch, and go back to its start. */
  hear(from, to) {
    this.seek(from);
    this.#stretch = { from, to };
    this.player.play();
  }

  #finish() {
    const { from, to } = this.#stretch ?? { from: this.start, to: this.end };
    if (this.isLooping) return this.hear(from, to);
    this.player.pause();
    this.seek(from);
  }

  #follow() {
    cancelAnimationFrame(this.#frame);
    if (this.#stretch && this.now >= this.#stretch.to) this.#finish();
    this.#announce();
    if (!this.audio.paused) this.#frame = requestAnimationFrame(() => this.#follow());
  }

  #announce() {
    this.dispatchEvent(new Event("move"));
  }
}
