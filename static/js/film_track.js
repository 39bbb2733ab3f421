// A film's subtitles, kept in order and shown on its video.

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

export class Track extends EventTarget {
  #shown = new Map();
  all = [];

  constructor(video) {
    super();
    this.track = video.addTextTrack("subtitles", "Qhichwa", "qu");
    this.track.mode = "showing";
  }

  /** Add subtitles, in place of those that have the same ids. */
  put(subtitles) {
    for (const each of subtitles) {
      this.#drop(each.id);
      const cue = new VTTCue(each.start_ms / 1000, each.end_ms / 1000, escaped(each.text));
      this.#shown.set(each.id, { cue, subtitle: each });
      this.track.addCue(cue);
    }
    this.#changed();
  }

  remove(id) {
    this.#drop(id);
    this.#changed();
  }

  /** The subtitle that is showing at a moment, or else the next. */
  from(ms) {
    return this.all.find((each) => each.end_ms > ms);
  }

  #drop(id) {
    if (this.#shown.has(id)) this.track.removeCue(this.#shown.get(id).cue);
    this.#shown.delete(id);
  }

  #changed() {
    this.all = [...this.#shown.values()].map((each) => each.subtitle).sort((a, b) => a.start_ms - b.start_ms);
    this.dispatchEvent(new Event("change"));
  }
}
