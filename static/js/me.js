import { call, download } from "./api.js";
import { Player } from "./player.js";
import { complain } from "./screen.js";

const player = new Player();

async function play(button) {
  if (player.button !== button) {
    player.load(await download(button.dataset.audio));
    player.button = button;
  }
  player.toggle();
}

async function withdraw(button) {
  await call("POST", `recordings/${button.dataset.withdraw}/report/`, { reason: "withdrawn" });
  location.reload();
}

for (const [selector, action] of [["[data-audio]", play], ["[data-withdraw]", withdraw]]) {
  for (const button of document.querySelectorAll(selector)) {
    button.addEventListener("click", () => action(button).then(() => complain(null), complain));
  }
}
