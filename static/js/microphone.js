// Captures one take at a time.

// Gain control and noise processing muffle speech, and ejectives most of all.
const UNPROCESSED = { autoGainControl: false, echoCancellation: false, noiseSuppression: false };
// People tap "Stop" while they are still saying the last syllable.
const TAIL_MS = 400;

const next = (target, event) =>
  new Promise((resolve) => target.addEventListener(event, resolve, { once: true }));

/** Return why this browser cannot record, if it cannot. */
export function obstacle() {
  if (!isSecureContext) return "insecure";
  return navigator.mediaDevices?.getUserMedia && window.MediaRecorder ? null : "unsupported";
}

export class Microphone {
  async #open() {
    if (!this.context) this.context = new AudioContext();
    this.context.resume();
    if (this.stream?.active) return;
    this.stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED });
    this.analyser = this.context.createAnalyser();
    this.context.createMediaStreamSource(this.stream).connect(this.analyser);
  }

  /** Resolve once capture runs. `take` then resolves to the sound, however capture ends. */
  async start() {
    await this.#open();
    const recorder = new MediaRecorder(this.stream, { audioBitsPerSecond: 64000 });
    const chunks = [];
    recorder.addEventListener("dataavailable", ({ data }) => chunks.push(data));
    this.take = next(recorder, "stop").then(() => new Blob(chunks, { type: chunks[0]?.type }));
    this.recorder = recorder;
    recorder.start(1000);
    await next(recorder, "start");
  }

  stop() {
    const { recorder } = this;
    setTimeout(() => recorder.state !== "inactive" && recorder.stop(), TAIL_MS);
  }

  /** Return the present peak, in decibels below full scale. */
  level() {
    const samples = new Uint8Array(this.analyser.fftSize);
    this.analyser.getByteTimeDomainData(samples);
    const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample - 128)), 0);
    return peak ? 20 * Math.log10(peak / 128) : -60;
  }
}
