// On every page: keep the site on the phone, send what waits, and say the instructions aloud.
import { fetchSpoken, say } from "./spoken.js";

const { account } = document.body.dataset;
const instructions = document.getElementById("instructions");
instructions?.addEventListener("click", () => say(instructions.dataset.url, instructions));

const left = document.querySelector("[class*=forget-]")?.className.match(/forget-(\S+)/)[1];
if (left) indexedDB.deleteDatabase(`rimay-${left}`);

async function showOutbox(outbox) {
  const { waiting, stuck } = await outbox.summary();
  const number = document.getElementById("unsent");
  number.textContent = waiting + stuck;
  number.hidden = !(waiting + stuck);
  number.classList.toggle("stuck", stuck > 0 || outbox.obstacle?.code === "not_authenticated");
}

async function keepPages() {
  if (!navigator.serviceWorker) return;
  navigator.storage?.persist?.();
  await navigator.serviceWorker.register("/sw.js");
  const { active } = await navigator.serviceWorker.ready;
  active.postMessage({ account, edition: `${document.documentElement.lang} ${document.body.dataset.role}` });
  if (instructions) await fetchSpoken(instructions.dataset.url);
}

if (account) {
  const outbox = await import("./outbox.js");
  addEventListener("outbox", () => showOutbox(outbox));
  addEventListener("online", outbox.send);
  addEventListener("visibilitychange", () => document.hidden || outbox.send());
  outbox.send();
  // Later, so that on a slow link the page's own first prompt or clip comes first.
  setTimeout(() => keepPages().catch(() => {}), 1500);
}
