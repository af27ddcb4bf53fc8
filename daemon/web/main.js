/** Signs in, follows the daemon's feed, and connects again whenever that is lost. */

import "./clicks.js";

import { SignedOut, follow, signIn } from "./api.js";
import { say, showBusy } from "./composer.js";
import { element, notify } from "./dom.js";
import { closeInbox, openInbox } from "./inbox.js";
import { listen } from "./microphone.js";
import { showLevels, showState } from "./orb.js";
import { apply, replaceAll } from "./patch.js";
import { bringIntoView, followEnd, keepUp } from "./scroll.js";
import { closeSettings, openSettings, refreshMemories, refreshSettings } from "./settings.js";
import { tick } from "./timers.js";

/**
 * @typedef {object} State
 * @property {string} orb
 * @property {string} headline
 * @property {string} detail
 * @property {boolean} is_caption
 * @property {boolean} is_busy
 * @property {boolean} is_muted
 * @property {string | null} focus
 * @property {string} theme
 * @property {string} tiles
 */

/**
 * @typedef {object} Message has one of these
 * @property {import("./patch.js").Patch[]} [page]
 * @property {import("./patch.js").Patch[]} [patches]
 * @property {State} [state]
 * @property {[number, number]} [levels]
 * @property {string} [notice]
 * @property {string} [pane]
 * @property {null} [settings]
 * @property {null} [records]
 */

const RETRY_MS = 500;
const root = document.documentElement;
const [mute, glance] = [element("mute", HTMLElement), element("glance", HTMLElement)];
/** @type {string | null} */
let focus = null;
let feed = new AbortController();

/** @param {Message} message */
function take({ page, patches, state, levels, notice, pane, settings, records }) {
  if (page || patches) draw(page, patches);
  if (state) show(state);
  if (levels) showLevels(levels);
  if (notice) notify(notice);
  if (pane) showPane(pane);
  if (page || settings === null) refreshSettings();
  if (records === null) refreshMemories();
}

/** @param {Message["page"]} page @param {Message["patches"]} patches */
function draw(page, patches = []) {
  const lastTurn = () => element("turns", HTMLElement).lastElementChild;
  const before = lastTurn();
  const revisionOf = (/** @type {string} */ id) => document.getElementById(id)?.dataset.revision;
  const revisions = patches.map(({ id }) => ({ id, was: revisionOf(id) }));
  if (page) replaceAll(page);
  else apply(patches);
  root.dataset.link = "up";
  markFocus();
  tick();
  // Whoever speaks to Clark wants to see the answer, wherever the page was left.
  if (lastTurn() !== before) followEnd();
  else keepUp();
  for (const { id, was } of revisions) {
    const widget = was && was !== revisionOf(id) ? document.getElementById(id) : null;
    if (widget && !lastTurn()?.contains(widget)) bringIntoView(widget);
  }
}

/** @param {State} state */
function show(state) {
  // Only a new page can have a new policy.
  if (state.tiles !== root.dataset.tiles) location.reload();
  root.dataset.theme = state.theme;
  mute.ariaPressed = String(state.is_muted);
  focus = state.focus;
  markFocus();
  showState(state);
  showBusy(state.is_busy);
}

function markFocus() {
  for (const widget of document.querySelectorAll("[data-widget]"))
    widget.toggleAttribute("data-focused", widget.id === focus);
}

/** @param {string} pane */
function showPane(pane) {
  if (pane === "settings") return openSettings();
  closeSettings();
  if (pane === "inbox") return openInbox();
  closeInbox();
  glance.ariaPressed = String(document.body.classList.toggle("glance", pane === "glance"));
  localStorage.setItem("pane", pane);
  followEnd();
}

/** @param {unknown} error */
function showLost(error) {
  const isOut = error instanceof SignedOut;
  root.dataset.link = isOut ? "out" : "down";
  const [headline, detail] = isOut
    ? ["Signed out", "Run “clark open” for a new link. Each works once."]
    : ["Clark is not running", "Start it, and this page will catch up."];
  showState({ orb: "failed", headline, detail });
  showLevels([0, 0]);
  showBusy(false);
}

async function enter() {
  const given = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", "/");
  const code = given.get("code");
  // A used link does no harm to a browser that is signed in already.
  if (code) await signIn(code).catch(() => {});
  showPane(given.get("pane") ?? localStorage.getItem("pane") ?? "conversation");
}

/** A browser allows six connections to one host, so a tab that is out of sight gives its own up. */
async function stayConnected() {
  for (;;) {
    feed = new AbortController();
    if (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
      continue;
    }
    const error = await follow(feed, take).catch((error) => error);
    if (document.hidden) continue;
    showLost(error);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

document.addEventListener("visibilitychange", () => document.hidden && feed.abort());
addEventListener("hashchange", enter);
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && glance.ariaPressed === "true" && !document.querySelector("dialog[open]"))
    showPane("conversation");
});
document.addEventListener("keydown", (event) => {
  // AltGr, which types the bracket on many layouts, is reported as Ctrl and Alt.
  if (event.key !== "]" || !event.ctrlKey || event.altKey || event.repeat) return;
  event.preventDefault();
  say("/model next").catch(notify);
});
element("orb", HTMLElement).addEventListener("click", listen);
mute.addEventListener("click", (event) => {
  if (event.detail < 2) say(mute.ariaPressed === "true" ? "Unmute" : "Mute").catch(notify);
});
glance.addEventListener("click", () => showPane(glance.ariaPressed === "true" ? "conversation" : "glance"));

await enter();
stayConnected();
navigator.serviceWorker?.register("/worker.js");
