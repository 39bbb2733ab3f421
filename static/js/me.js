import { call, download } from "./api.js";
import { Player } from "./player.js";
import { ask, complain } from "./screen.js";

const player = new Player();

async function play(button) {
  if (player.button !== button) {
    player.load(await download(button.dataset.audio));
    player.button = button;
  }
  player.toggle();
}

async function remove(button) {
  if (!(await ask("sure"))) return;
  await call("DELETE", `recordings/${button.dataset.delete}/`);
  location.reload();
}

for (const [selector, action] of [["[data-audio]", play], ["[data-delete]", remove]]) {
  for (const button of document.querySelectorAll(selector)) {
    button.addEventListener("click", () => action(button).then(() => complain(null), complain));
  }
}
