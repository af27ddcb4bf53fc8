/** The box for typing, with its suggestions after `/` and `@`. */

import { call } from "./api.js";
import { cause, element, nearest, notify } from "./dom.js";
import { followEnd } from "./scroll.js";

/** @typedef {{ insert: string, label: string, about: string }} Suggestion */

/** A command at the very start, or a reference, up to the caret. */
const OPEN_WORD = /^\/[a-z]*$|(?<=^|\s)@(?:"[^"\n]*(?:(?<=\/)"\S*)?|[^\s"]*)$/i;

const box = element("message", HTMLTextAreaElement);
const list = element("suggestions", HTMLElement);
const refusal = element("refusal", HTMLElement);
/** @type {Suggestion[]} */
let suggestions = [];
let chosen = 0;
let isBusy = false;
/** A message that is sent again after a lost connection keeps its id, so it is handled once. */
let unsent = { id: "", text: "" };

/** @param {string} text @param {string} [id] */
export function say(text, id = crypto.randomUUID()) {
  followEnd();
  return call("POST", "/view/messages", { id, text });
}

/** @param {boolean} busy whether there is an answer to stop */
export function showBusy(busy) {
  isBusy = busy;
  const [send, stop] = [element("send", HTMLButtonElement), element("stop", HTMLButtonElement)];
  send.disabled = !box.value.trim();
  stop.hidden = !(busy && send.disabled);
  send.hidden = !stop.hidden;
}

/** @param {string} text */
function write(text) {
  box.value = text;
  sessionStorage.setItem("draft", text);
  showBusy(isBusy);
}

async function send() {
  const text = box.value;
  if (!text.trim()) return;
  if (unsent.text !== text) unsent = { id: crypto.randomUUID(), text };
  const { id } = unsent;
  write("");
  offer([]);
  refusal.hidden = true;
  try {
    unsent = { id: "", text: "" };
    await say(text, id);
  } catch (error) {
    unsent = { id, text };
    write(box.value ? `${text}\n${box.value}` : text);
    refusal.textContent = cause(error);
    refusal.hidden = false;
  }
}

/** @returns {string} */
function openWord() {
  return OPEN_WORD.exec(box.value.slice(0, box.selectionStart))?.[0] ?? "";
}

async function suggest() {
  const word = openWord();
  if (!word) return offer([]);
  const response = await call("GET", `/view/suggestions?${new URLSearchParams({ word })}`).catch(() => null);
  const found = (await response?.json()) ?? [];
  if (word === openWord()) offer(found);
}

/** @param {Suggestion[]} found @param {number} [at] */
function offer(found, at = 0) {
  [suggestions, chosen] = [found, at];
  const rows = found.map(({ label, about }, index) => {
    const row = Object.assign(document.createElement("li"), { id: `suggestion-${index}`, role: "option" });
    row.ariaSelected = String(index === at);
    row.append(Object.assign(document.createElement("strong"), { textContent: label }), about);
    row.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      accept(index);
    });
    return row;
  });
  list.replaceChildren(...rows);
  list.hidden = !found.length;
  box.setAttribute("aria-activedescendant", rows[at]?.id ?? "");
}

/** @param {number} index */
function accept(index) {
  const { insert } = suggestions[index];
  box.setRangeText(insert, box.selectionStart - openWord().length, box.selectionStart, "end");
  write(box.value);
  if (insert.startsWith("/")) send();
  else suggest();
}

box.addEventListener("input", () => {
  write(box.value);
  refusal.hidden = true;
  offer([]);
  suggest();
});
box.addEventListener("blur", () => offer([]));
box.addEventListener("keydown", (event) => {
  const count = suggestions.length;
  const isEnter = event.key === "Enter" && !event.shiftKey;
  // Enter takes a suggestion only if it finishes a name: a whole one, or a folder's, is sent as it is.
  const isWhole = /\/"?$/.test(openWord().slice(1)) || suggestions[chosen]?.insert.trim() === openWord();
  if (event.isComposing) return;
  if (count && event.key === "ArrowDown") offer(suggestions, (chosen + 1) % count);
  else if (count && event.key === "ArrowUp") offer(suggestions, (chosen + count - 1) % count);
  else if (count && (event.key === "Tab" || (isEnter && (chosen > 0 || !isWhole)))) accept(chosen);
  else if (count && event.key === "Escape") offer([]);
  else if (isEnter) send();
  else return;
  event.preventDefault();
});
element("composer", HTMLFormElement).addEventListener("submit", send);
element("stop", HTMLElement).addEventListener("click", () => say("/stop").catch(notify));
document.addEventListener("click", (event) => {
  const words = nearest(event, "[data-say]")?.dataset.say;
  if (words && event.detail < 2) say(words).catch(notify);
});

write(sessionStorage.getItem("draft") ?? "");
if (matchMedia("(pointer: fine)").matches) box.focus();
