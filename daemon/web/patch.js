/** Brings the page into line with the daemon's HTML, keeping focus, scroll positions and what is being typed. */

/** @typedef {{ id: string, into: string | null, html: string | null }} Patch */

/** Attributes that the page's own scripts or the person set. */
const OWN = ["open", "style", "data-focused"];

/** @param {Patch[]} patches */
export function apply(patches) {
  const around = document.activeElement?.closest("[data-widget], [data-card]");
  for (const { id, into, html } of patches) {
    const old = document.getElementById(id);
    const parent = into === null ? old?.parentElement : document.getElementById(into);
    const template = document.createElement("template");
    template.innerHTML = html ?? "";
    const fresh = template.content.firstElementChild;
    if (!fresh || !parent) {
      old?.remove();
      continue;
    }
    if (old) morph(old, fresh);
    if (old?.parentElement !== parent) place(old ?? fresh, parent);
  }
  // The control that was used has gone, and the keyboard must not have to start again from the top.
  if (around instanceof HTMLElement && document.activeElement === document.body) {
    const composer = matchMedia("(pointer: fine)").matches ? document.getElementById("message") : null;
    (around.isConnected ? around : composer)?.focus({ preventScroll: true });
  }
}

/** @param {Patch[]} patches the whole page */
export function replaceAll(patches) {
  const named = new Set(patches.map(({ id }) => id));
  for (const old of document.querySelectorAll("[data-order]")) if (!named.has(old.id)) old.remove();
  apply(patches);
}

/** @param {Element} child @param {Element} parent */
function place(child, parent) {
  const order = (/** @type {Element} */ it) => Number(it.getAttribute("data-order"));
  const focused = child.contains(document.activeElement) ? document.activeElement : null;
  parent.insertBefore(child, [...parent.children].find((other) => order(other) > order(child)) ?? null);
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
}

/** @param {Element} old @param {Element} fresh */
function morph(old, fresh) {
  if (old.hasAttribute("data-keep")) return;
  const changed = (/** @type {string} */ name) => old.getAttribute(name) !== fresh.getAttribute(name);
  // What the person has entered stands until the daemon says something new.
  if (old instanceof HTMLInputElement && fresh instanceof HTMLInputElement) {
    if (changed("checked")) old.checked = fresh.checked;
    const isBeingTyped = old === document.activeElement && old.value !== old.defaultValue && old.type !== "range";
    if (changed("value") && !isBeingTyped) old.value = fresh.value;
  }
  if (old instanceof HTMLTextAreaElement && old.defaultValue !== fresh.textContent && old !== document.activeElement) {
    old.value = fresh.textContent ?? "";
  }
  if (old instanceof HTMLOptionElement && changed("selected")) old.selected = fresh.hasAttribute("selected");
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !OWN.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) if (changed(name)) old.setAttribute(name, value);
  morphChildren(old, fresh);
}

/** @param {Element} old @param {Element} fresh */
function morphChildren(old, fresh) {
  const idOf = (/** @type {Node} */ node) => (node instanceof Element ? node.id : "");
  let next = old.firstChild;
  for (const wanted of [...fresh.childNodes]) {
    const id = idOf(wanted);
    const match = id ? [...old.children].find((child) => child.id === id) : next;
    if (match?.nodeName !== wanted.nodeName || idOf(match) !== id) {
      old.insertBefore(wanted, next);
      continue;
    }
    // What stands before a match is dropped, since moving the match would cost it the focus.
    while (next && next !== match) {
      const passed = next;
      next = next.nextSibling;
      passed.remove();
    }
    if (!next) old.append(match);
    next = match.nextSibling;
    if (match instanceof Element && wanted instanceof Element) morph(match, wanted);
    else if (match.nodeValue !== wanted.nodeValue) match.nodeValue = wanted.nodeValue;
  }
  while (next) {
    const passed = next;
    next = next.nextSibling;
    passed.remove();
  }
}
