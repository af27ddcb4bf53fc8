/** Clicks on cards and widgets. The daemon checks each one, and the page shows only what comes back. */

import { call } from "./api.js";
import { nearest, notify } from "./dom.js";
import { stayPut } from "./scroll.js";

const TYPING_PAUSE_MS = 150;
let typing = 0;

/** @param {HTMLElement} inside @param {unknown} answer */
function answerCard(inside, answer) {
  const card = inside.closest("[data-card]")?.getAttribute("data-card");
  call("POST", "/view/clicks", { answer: { card, answer } }).catch(notify);
}

/** @param {HTMLElement} control @param {unknown} [value] for the field that `data-value` names */
function act(control, value) {
  const frame = control.closest("[data-widget]");
  const action = JSON.parse(control.getAttribute("data-action") ?? "{}");
  const field = control.getAttribute("data-value");
  if (field) action[field] = value;
  const [widget, revision] = [frame?.getAttribute("data-widget"), Number(frame?.getAttribute("data-revision"))];
  if (!(control instanceof HTMLFormElement) && frame?.closest("#turns")) stayPut();
  return call("POST", "/view/clicks", { act: { widget, revision, action } });
}

/** @param {HTMLElement} frame @param {string} format */
async function save(frame, format) {
  const response = await call("GET", `/view/widgets/${frame.dataset.widget}/${format}`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = `${frame.getAttribute("aria-label")}.${format}`;
  link.click();
  URL.revokeObjectURL(link.href);
}

document.addEventListener("click", (event) => {
  const control = nearest(event, "[data-answer], [data-action]:not([data-value]), [data-export], [data-pin]");
  if (!control) return;
  const { answer, action, export: format } = control.dataset;
  const frame = nearest(event, "[data-widget]");
  if (control instanceof HTMLInputElement) event.preventDefault();
  // By the second click of a double click the page has changed, and it would undo the first or hit something else.
  if (event.detail > 0 && event.detail % 2 === 0) return;
  if (answer) answerCard(control, JSON.parse(answer));
  else if (action) act(control).catch(notify);
  else if (frame && format) save(frame, format).catch(notify);
  else if (frame)
    call("PUT", `/view/widgets/${frame.dataset.widget}/pinned`, control.ariaPressed !== "true").catch(notify);
});

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement) || !target.dataset.value) return;
  clearTimeout(typing);
  const send = () => act(target, target.value);
  // The last keystroke's change may not have come back yet, which makes this one stale.
  const again = () => (typing = setTimeout(() => send().catch(notify), 2 * TYPING_PAUSE_MS));
  typing = setTimeout(() => send().catch(again), TYPING_PAUSE_MS);
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (!(form instanceof HTMLFormElement)) return;
  const fields = new FormData(form);
  if (form.hasAttribute("data-action")) act(form, Object.fromEntries(fields)).catch(notify);
  else if (fields.has("secret"))
    call("PUT", `/view/cards/${form.dataset.card}/secret`, fields.get("secret")).catch(notify);
  else if (form.hasAttribute("data-card")) {
    answerCard(
      form,
      fields.has("text") ? { text: fields.get("text") } : { options: fields.getAll("option").map(Number) },
    );
  }
});

document.addEventListener("focusin", (event) => {
  const frame = nearest(event, "[data-widget]");
  if (!frame) return;
  if (frame.closest("#turns")) stayPut();
  call("POST", `/view/widgets/${frame.dataset.widget}/focus`).catch(() => {});
});
