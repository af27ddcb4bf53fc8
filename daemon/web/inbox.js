/** The inbox's panel. The feed keeps what it holds up to date. */

import { call } from "./api.js";
import { cause, element, nearest } from "./dom.js";

const dialog = element("inbox", HTMLDialogElement);
const close = element("close-inbox", HTMLElement);

export function openInbox() {
  if (!dialog.open) dialog.showModal();
}

export function closeInbox() {
  dialog.close();
}

/**
 * @param {Promise<unknown>} request
 * @param {HTMLElement | undefined} next takes the focus, since the control that was used is about to go
 */
async function act(request, next) {
  (next ?? close).focus();
  element("wrong-inbox", HTMLElement).textContent = await request.then(() => "", cause);
}

/** @param {HTMLElement[]} buttons @param {HTMLElement} [next] */
function dismiss(buttons, next) {
  const ids = buttons.map((button) => button.dataset.dismiss);
  act(call("POST", "/view/inbox/dismissal", ids), next);
}

dialog.addEventListener("click", (event) => {
  // By the second click of a double click another notice has moved under the pointer.
  if (event.detail > 1) return;
  const all = [...dialog.querySelectorAll("button")].filter((button) => button.dataset.dismiss);
  const at = all.findIndex((button) => button === nearest(event, "button"));
  if (at >= 0) dismiss([all[at]], all[at + 1] ?? all[at - 1]);
  else if (nearest(event, "#dismiss-all")) dismiss(all);
  else if (nearest(event, "#undo-dismissal")) act(call("DELETE", "/view/inbox/dismissal"), close);
  else if (event.target === dialog || nearest(event, "#close-inbox, #to-card")) closeInbox();
  // Not an option, which a key that is still held down would choose.
  const question = nearest(event, "#to-card") && document.getElementById("question");
  if (question) Object.assign(question, { tabIndex: -1 }).focus();
});
dialog.addEventListener("close", () => element("wrong-inbox", HTMLElement).replaceChildren());
element("open-inbox", HTMLElement).addEventListener("click", openInbox);
