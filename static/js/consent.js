// Another person's consent is kept on the phone until there is signal, so it works on a home visit.
import { call } from "./api.js";
import { Microphone } from "./microphone.js";
import * as outbox from "./outbox.js";
import { $, complain } from "./screen.js";
import * as speakers from "./speakers.js";

const form = $("consent");
const microphone = new Microphone();
let spoken = Promise.resolve();

form.addEventListener("change", () => {
  const isMinor = form.is_minor.value === "minor";
  form.guardian.required = form.guardian_agrees.required = isMinor;
});

$("say-yes").addEventListener("click", ({ currentTarget: button }) => {
  if (button.classList.contains("playing")) return microphone.stop();
  complain(null);
  spoken = microphone
    .recordWhole({
      onStart: () => button.classList.add("playing"),
      onLevel: (_, elapsedMs) => elapsedMs > 300_000 && microphone.stop(),
    })
    .then(({ sound }) => (($("said").hidden = false), sound.arrayBuffer()))
    .catch((error) => (($("said").hidden = true), complain(error)))
    .finally(() => button.classList.remove("playing"));
});

async function agree() {
  microphone.stop();
  const sound = await spoken;
  const fields = Object.fromEntries(new FormData(form));
  Object.assign(fields, { given_at: new Date().toISOString() }, sound && { spoken: sound });
  const id = form.dataset.speaker || crypto.randomUUID();
  if (fields.is_own) {
    await speakers.add(await call("PUT", `speakers/${id}/`, fields));
  } else {
    await outbox.later("PUT", `speakers/${id}/`, fields);
    await speakers.add({ id, name: fields.name, by_ear: Boolean(fields.by_ear) });
  }
  const then = new URLSearchParams(location.search).get("then");
  const back = /^\/(answer|translate\/\d+\/say)\/$/.test(then) && then;
  location.assign(back || (fields.by_ear ? "/answer/" : "/read/"));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  // With no signal, the server cannot say that a name is only spaces.
  for (const input of form.querySelectorAll("[type=text]")) input.value = input.value.trim();
  if (!form.reportValidity()) return;
  $("agree").disabled = true;
  agree().catch((error) => (($("agree").disabled = false), complain(error)));
});
$("agree").disabled = false;
