/** The settings pane. Each change is saved as it is made. */

import { call, tab } from "./api.js";
import { cause, element, nearest, notify } from "./dom.js";
import { apply } from "./patch.js";

const dialog = element("settings", HTMLDialogElement);

/** @param {string} path */
async function draw(path) {
  apply(await (await call("GET", path)).json());
}

function load() {
  return Promise.all(["/view/settings", "/view/memories"].map(draw));
}

export function refreshMemories() {
  if (dialog.open) draw("/view/memories").catch(() => {});
}

export function openSettings() {
  load().then(() => dialog.open || dialog.showModal(), notify);
}

export function closeSettings() {
  dialog.close();
}

export function refreshSettings() {
  if (dialog.open) load().catch(() => {});
}

/** @param {string} key under whose control a failure is shown @param {Promise<unknown>} request */
async function report(key, request) {
  element(`wrong-${key}`, HTMLElement).textContent = await request.then(() => "", cause);
}

/**
 * The focus goes to the tab, since on the next button a held key would forget one after another.
 * @param {HTMLElement} button
 */
function forget(button) {
  element("memory-tab", HTMLElement).focus({ preventScroll: true });
  report("memory", call("DELETE", `/view/memories/${button.dataset.forget}`));
}

dialog.addEventListener("change", async ({ target }) => {
  const isControl =
    target instanceof HTMLInputElement || target instanceof HTMLSelectElement || target instanceof HTMLTextAreaElement;
  if (!isControl || !target.dataset.setting) return refreshSettings();
  const key = target.dataset.setting;
  await report(key, call("PUT", `/view/settings/${key}`, target.value));
  if (target.type === "password") target.value = "";
});
dialog.addEventListener("click", (event) => {
  const unset = nearest(event, "[data-unset]")?.dataset.unset;
  const secret = nearest(event, "[data-secret]")?.dataset.secret;
  const memory = nearest(event, "[data-forget]");
  if (memory && event.detail < 2) forget(memory);
  else if (secret) call("DELETE", `/view/secrets/${secret}`).then(refreshSettings, notify);
  else if (unset) report(unset, call("PUT", `/view/settings/${unset}`, ""));
  else if (nearest(event, "#preview")) report("voice", call("POST", `/view/preview?tab=${tab}`));
  else if (event.target === dialog || nearest(event, "#close-settings")) closeSettings();
});
// What was refused must not be shown as if it were in force.
dialog.addEventListener("close", () => {
  if (!dialog.open) for (const body of dialog.querySelectorAll(":scope > div")) body.replaceChildren();
});
element("open-settings", HTMLElement).addEventListener("click", openSettings);
