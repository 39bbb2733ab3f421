// Plays one sound at a time, and keeps a button and a progress bar in step with it.

export class Player {
  audio = new Audio();

  constructor(button, bar) {
    this.button = button;
    for (const event of ["play", "pause", "emptied"]) {
      this.audio.addEventListener(event, () => {
        this.button?.classList.toggle("playing", !this.audio.paused);
      });
    }
    this.audio.addEventListener("timeupdate", () => {
      if (bar) bar.value = this.audio.currentTime / this.audio.duration || 0;
    });
  }

  load(blob) {
    this.pause();
    URL.revokeObjectURL(this.audio.src);
    this.audio.src = URL.createObjectURL(blob);
    this.audio.dispatchEvent(new Event("timeupdate"));
  }

  /** Resolve to whether it plays: a browser may refuse to before the first tap. */
  play() {
    return this.audio.play().then(
      () => true,
      () => false,
    );
  }

  pause() {
    this.audio.pause();
    this.button?.classList.remove("playing");
  }

  toggle() {
    if (this.audio.paused) this.play();
    else this.pause();
  }
}
