// A coordinator records the spoken version of each row.
import { call } from "./api.js";
import { Microphone } from "./microphone.js";
import { complain } from "./screen.js";
import { hush, say } from "./spoken.js";

const microphone = new Microphone();
let isBusy = false;

function setSpoken(row, url) {
  row.dataset.spoken = url;
  for (const button of row.querySelectorAll("[data-needs-sound]")) button.hidden = !url;
}

const ACTIONS = {
  async record(row, button) {
    if (isBusy) return microphone.stop();
    isBusy = true;
    hush();
    try {
      const { sound } = await microphone.recordWhole({ onStart: () => button.classList.add("playing") });
      setSpoken(row, (await call("PUT", row.dataset.path, { audio: sound })).spoken);
    } finally {
      isBusy = false;
      button.classList.remove("playing");
    }
  },
  play: (row, button) => say(row.dataset.spoken, button),
  remove: (row) => call("DELETE", row.dataset.path).then(() => setSpoken(row, "")),
};

for (const row of document.querySelectorAll("[data-path]")) {
  setSpoken(row, row.dataset.spoken);
  for (const button of row.querySelectorAll("[data-action]")) {
    button.addEventListener("click", () => {
      complain(null);
      ACTIONS[button.dataset.action](row, button).catch(complain);
    });
  }
}
