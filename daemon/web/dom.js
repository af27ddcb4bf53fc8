/** Finding the page's own elements, and telling the person something in passing. */

const NOTICE_LASTS_MS = 8000;

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page has no #${id}.`);
  return found;
}

/**
 * The nearest element that matches, from an event's target outward.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function nearest(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/** @param {unknown} error @returns {string} */
export function cause(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} news a text or an error */
export function notify(news) {
  const notice = document.createElement("p");
  notice.textContent = cause(news);
  element("notices", HTMLElement).replaceChildren(notice);
  setTimeout(() => notice.remove(), Math.max(NOTICE_LASTS_MS, 80 * notice.textContent.length));
}
