// What waits on this phone, what has arrived, and what is held for work without signal.
import * as outbox from "./outbox.js";
import { Player } from "./player.js";
import { $, ask, complain, fromTemplate } from "./screen.js";
import * as speakers from "./speakers.js";
import { promptsFor } from "./stock.js";
import { db } from "./store.js";
import * as takes from "./takes.js";

const player = new Player();
let drawn = "";

const ACTIONS = {
  async play({ id }, button) {
    if (player.button !== button) player.load(await takes.soundOf(id));
    player.button = button;
    player.toggle();
  },
  async send({ id }) {
    await takes.update(id, { state: "waiting", elapsedMs: 0 });
    outbox.send();
  },
  async remove({ id }) {
    if (await ask("sure")) await outbox.discard(id);
  },
};

function row(take) {
  const item = fromTemplate("take", { text: take.text, name: take.name, reason: take.reason });
  for (const part of item.querySelectorAll("[data-in]")) {
    part.hidden = !part.dataset.in.split(" ").includes(take.state);
  }
  item.querySelector("progress").value = take.sent / take.size || 0;
  for (const button of item.querySelectorAll("[data-action]")) {
    button.addEventListener("click", () => ACTIONS[button.dataset.action](take, button).catch(complain));
  }
  return item;
}

async function draw() {
  const { takes: held, calls, arrived } = await outbox.summary();
  complain(held.length + calls.length ? outbox.obstacle : null);
  const [speaker] = await speakers.list();
  const lists = speaker ? ["sentence", "question"].map((kind) => promptsFor(speaker, kind).read()) : [];
  $("prompts-held").textContent = (await Promise.all(lists)).flatMap((each) => each.items).length;
  $("clips-held").textContent = await db.count("sounds");
  $("waiting").textContent = held.length + calls.length;
  $("arrived").textContent = arrived.count;
  $("all-sent").hidden = held.length + calls.length > 0;
  $("calls").hidden = !calls.length;
  $("calls").querySelector("b").textContent = calls.length;
  // Drawing the lists again would take the focus from a button in them.
  if (drawn === (drawn = JSON.stringify([held, arrived]))) return;
  $("takes").replaceChildren(...held.map(row));
  $("takes").hidden = !held.length;
  $("arrivals").replaceChildren(...arrived.latest.map((each) => fromTemplate("arrival", each)));
  $("arrivals").hidden = !arrived.count;
}

addEventListener("outbox", draw);
draw();
