/** Counts down the timers on the page. */

let next = 0;

/** @param {number} seconds @returns {string} */
function clockFace(seconds) {
  const two = (/** @type {number} */ number) => String(number).padStart(2, "0");
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}

/** Goes on by itself for as long as one is running. */
export function tick() {
  clearTimeout(next);
  let isRunning = false;
  for (const timer of document.querySelectorAll("[data-ends]")) {
    if (!(timer instanceof HTMLElement)) continue;
    const left = Math.max(0, Number(timer.dataset.ends) - Date.now()) / 1000;
    timer.style.setProperty("--left", String(Math.min(1, left / Number(timer.dataset.seconds))));
    const [face, text] = [timer.querySelector("[data-left]"), clockFace(Math.ceil(left))];
    if (face && face.textContent !== text) face.textContent = text;
    isRunning ||= left > 0;
  }
  if (isRunning) next = setTimeout(tick, 250);
}
