// What the task pages share. The template holds every word, and this shows the ones that apply.

export const $ = (id) => document.getElementById(id);

function each(attribute, value, change) {
  for (const element of document.querySelectorAll(`[data-${attribute}]`)) {
    change(element, element.dataset[attribute].split(" ").includes(value));
  }
}

export const state = () => $("task").dataset.state;

export function show(next) {
  $("task").dataset.state = next;
  each("when", next, (element, applies) => (element.hidden = !applies));
  each("enabled", next, (element, applies) => (element.disabled = !applies));
}

export function showKind(kind) {
  each("for", kind, (element, applies) => (element.hidden = !applies));
}

export function complain(error) {
  $("problem").textContent = error?.message ?? "";
  $("problem").hidden = !error;
}

/** Copy a template's element, with `texts` in its slots. */
export function fromTemplate(id, texts, value) {
  const element = $(id).content.firstElementChild.cloneNode(true);
  for (const slot of element.querySelectorAll("[data-slot]")) slot.textContent = texts[slot.dataset.slot];
  if (value) element.value = value;
  return element;
}

export function countOne(step = 1) {
  const number = $("tally").querySelector("b");
  number.textContent = Number(number.textContent) + step;
  $("tally").hidden = false;
}

/** Run `action` on a click in one of `states`. If it fails, say why and go back. */
export function onClick(id, states, action) {
  $(id).addEventListener("click", async () => {
    const before = state();
    if (!states.includes(before)) return;
    complain(null);
    try {
      await action(before);
    } catch (error) {
      if (state() !== "stuck") show(before);
      complain(error);
    }
  });
}

/** Return a function that runs `load`, and offers to run it again when it fails. */
export function retryable(load) {
  const attempt = async (...parameters) => {
    try {
      await load(...parameters);
    } catch (error) {
      show("stuck");
      complain(error);
    }
  };
  onClick("retry", ["stuck"], () => attempt());
  addEventListener("online", () => state() === "stuck" && $("retry").click());
  return attempt;
}

/** Open a dialog. Resolve to the value of the button that was chosen, or to "" on cancelling. */
export function ask(id) {
  const dialog = $(id);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true });
  });
}

export function warnBeforeLeaving(hasUnsentWork) {
  addEventListener("beforeunload", (event) => hasUnsentWork() && event.preventDefault());
}

addEventListener("keydown", (event) => {
  const { key, target, shiftKey } = event;
  const control = event.ctrlKey || event.metaKey;
  const isTyping = !control && key.length === 1 && target.matches("textarea, input:not([type=checkbox])");
  const pressesFocused = key === " " && target.matches("button, summary, input");
  if (event.repeat || event.altKey || isTyping || pressesFocused) return;
  if (document.querySelector("dialog[open]")) return;
  const name = key === " " ? "Space" : key;
  const shortcut = `${control ? "Control+" : ""}${shiftKey && key.length > 1 ? "Shift+" : ""}${name}`;
  const button = document.querySelector(`[aria-keyshortcuts="${CSS.escape(shortcut)}" i]`);
  if (button?.offsetParent) {
    event.preventDefault();
    button.click();
  }
});
