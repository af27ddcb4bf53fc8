/** The orb, and the line beside it. */

import { element } from "./dom.js";

const orb = element("orb", HTMLElement);

/** @param {{ orb: string, headline: string, detail: string, is_caption?: boolean }} state */
export function showState(state) {
  orb.dataset.state = state.orb;
  const headline = element("headline", HTMLElement);
  if (headline.textContent !== state.headline) headline.textContent = state.headline;
  const detail = element("detail", HTMLElement);
  detail.textContent = state.detail;
  detail.classList.toggle("caption", Boolean(state.is_caption));
}

/** @param {[number, number]} levels of the microphone and the voice, from 0 to 100 */
export function showLevels([microphone, voice]) {
  orb.style.setProperty("--heard", String(microphone / 100));
  orb.style.setProperty("--spoken", String(voice / 100));
  const meter = document.getElementById("level");
  if (meter instanceof HTMLMeterElement) meter.value = microphone;
}
