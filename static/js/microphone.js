// Captures one take at a time, and says how it sounded.

// Gain control and noise processing muffle speech, and ejectives most of all.
const UNPROCESSED = { autoGainControl: false, echoCancellation: false, noiseSuppression: false };
// People tap "Stop" while they are still saying the last syllable.
const SHORTEST_TAIL_MS = 400;
const LONGEST_TAIL_MS = 1200;
const TICK_MS = 50;

const next = (target, event) =>
  new Promise((resolve) => target.addEventListener(event, resolve, { once: true }));
const words = () => document.getElementById("microphone").dataset;

/** Return why this browser cannot record, if it cannot. */
export function obstacle() {
  if (!isSecureContext) return new Error(words().insecure);
  const isFit = navigator.mediaDevices?.getUserMedia && window.MediaRecorder && navigator.locks;
  return isFit ? null : new Error(words().unsupported);
}

export class Microphone {
  async open() {
    if (obstacle()) throw obstacle();
    this.context ??= new AudioContext();
    this.context.resume();
    if (this.stream?.active) return;
    this.stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED }).catch((error) => {
      // The browser inside a chat app refuses without ever asking.
      const isInApp = /; wv\)|FBAN|FBAV|Instagram|WhatsApp/.test(navigator.userAgent);
      const isDenied = error.name === "NotAllowedError";
      throw new Error(words()[isInApp ? "unsupported" : isDenied ? "denied" : "noMicrophone"]);
    });
    this.analyser = new AnalyserNode(this.context, { fftSize: 2048 });
    this.context.createMediaStreamSource(this.stream).connect(this.analyser);
  }

  #listen() {
    const samples = new Float32Array(this.analyser.fftSize);
    this.analyser.getFloatTimeDomainData(samples);
    const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;
    const level = 10 * Math.log10(power + 1e-12);
    if (this.levels.length || level > -100) this.levels.push(level);
    this.clipped += samples.filter((sample) => Math.abs(sample) > 0.99).length > 2;
    return level;
  }

  /** The levels that stand out from the room, as the server judges them. */
  #voiced() {
    const sorted = [...this.levels].sort((one, other) => one - other);
    const room = sorted[Math.floor(sorted.length / 10)];
    return sorted.filter((level) => level > Math.max(-62, room + 6));
  }

  #isStillSpeaking() {
    const voiced = this.#voiced();
    return voiced.length > 0 && Math.max(...this.levels.slice(-3)) > voiced[voiced.length >> 1] - 6;
  }

  /** Return `silent`, `quiet` or `loud`, or null if it sounds well or could not be measured. */
  fault() {
    if (this.context.state !== "running" || this.wasHidden) return null;
    const voiced = this.#voiced();
    if (voiced.length < 2) return "silent";
    if (this.clipped > Math.max(2, voiced.length / 10)) return "loud";
    return voiced[Math.floor(voiced.length * 0.9)] < -42 ? "quiet" : null;
  }

  /** Record until `stop()`, or until the phone takes the microphone away. */
  async record({ onChunk, onStart, onLevel }) {
    await this.open();
    const recorder = new MediaRecorder(this.stream, { audioBitsPerSecond: 64000 });
    recorder.addEventListener("dataavailable", ({ data }) => data.size && onChunk(data));
    Object.assign(this, { levels: [], clipped: 0, stopAsked: null, wasHidden: false });
    const ended = next(recorder, "stop");
    recorder.start(1000);
    await Promise.race([next(recorder, "start"), ended]);
    const started = performance.now();
    const awake = navigator.wakeLock?.request().catch(() => null);
    let wasCut = false;
    const ticker = setInterval(() => {
      const now = performance.now();
      this.wasHidden ||= document.hidden;
      const level = this.#listen();
      onLevel?.(level, now - started);
      if (!this.stopAsked || now - this.stopAsked < SHORTEST_TAIL_MS) return;
      wasCut = this.#isStillSpeaking();
      const mayStop = !wasCut || now - this.stopAsked > LONGEST_TAIL_MS;
      if (mayStop && recorder.state !== "inactive") recorder.stop();
    }, TICK_MS);
    onStart?.();
    await ended;
    clearInterval(ticker);
    awake?.then((lock) => lock?.release());
    const fault = this.fault() ?? (wasCut ? "cut" : null);
    return { elapsedMs: Math.round(performance.now() - started), fault };
  }

  /** Record into memory, for what is not a take. Silence is refused. */
  async recordWhole(handlers) {
    const chunks = [];
    const { fault } = await this.record({ ...handlers, onChunk: (chunk) => chunks.push(chunk) });
    if (fault === "silent") throw new Error(words().silent);
    return { sound: new Blob(chunks, { type: chunks[0].type }), fault };
  }

  stop() {
    this.stopAsked ??= performance.now();
  }
}

export const advice = (fault) => words()[fault];
