/** Keeps the end of the conversation in sight unless the person has scrolled away, and fetches earlier turns. */

import { call } from "./api.js";
import { element, nearest, notify } from "./dom.js";
import { apply } from "./patch.js";

const NEAR_END_PX = 48;
/** A page that is open all day keeps this many turns. */
const MOST_TURNS = 120;

const scroller = element("scroll", HTMLElement);
const turns = element("turns", HTMLElement);
let isFollowing = true;
let lastTop = 0;

export function followEnd() {
  isFollowing = true;
  keepUp();
}

export function keepUp() {
  if (!isFollowing) return;
  while (turns.children.length > MOST_TURNS) {
    turns.firstElementChild?.remove();
    element("earlier", HTMLElement).hidden = false;
  }
  // A reply that is taller than the window is read from its start.
  const last = turns.lastElementChild;
  const start = last instanceof HTMLElement && last.querySelector(".widget") ? last.offsetTop : Infinity;
  scroller.scrollTop = Math.min(scroller.scrollHeight, start);
  lastTop = scroller.scrollTop;
}

/** @param {Element} widget which a phrase or another tab has just changed */
export function bringIntoView(widget) {
  if (widget.contains(document.activeElement) || widget.matches(":hover")) return;
  if (turns.contains(widget)) stayPut();
  widget.scrollIntoView({ block: "nearest" });
  lastTop = scroller.scrollTop;
}

/** The person is doing something where they are. */
export function stayPut() {
  isFollowing = false;
}

scroller.addEventListener("scroll", () => {
  if (scroller.scrollTop === lastTop) return;
  lastTop = scroller.scrollTop;
  isFollowing =
    scroller.scrollHeight - scroller.clientHeight - lastTop < NEAR_END_PX && turns.children.length <= MOST_TURNS;
});
new ResizeObserver(keepUp).observe(scroller);

scroller.addEventListener("click", async (event) => {
  if (!nearest(event, "#earlier")) return;
  const first = turns.firstElementChild?.getAttribute("data-order");
  try {
    const patches = await (await call("GET", first ? `/view/earlier?before=${first}` : "/view/earlier")).json();
    const fromEnd = scroller.scrollHeight - scroller.scrollTop;
    stayPut();
    apply(patches);
    scroller.scrollTop = scroller.scrollHeight - fromEnd;
  } catch (error) {
    notify(error);
  }
});
