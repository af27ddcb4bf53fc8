/** Calling the daemon. The token stays in this origin's storage, and is never part of an address. */

/** Tells this page from other tabs. */
export const tab = crypto.getRandomValues(new Uint32Array(1))[0];

/** The daemon sends a keep-alive every 15 s. */
const SILENCE_MS = 40_000;

export class SignedOut extends Error {}

/** @returns {string} */
export function token() {
  return localStorage.getItem("token") ?? "";
}

/** @param {string} code from a one-time link */
export async function signIn(code) {
  localStorage.setItem("token", await (await call("POST", "/view/session", code)).json());
}

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
export async function call(method, path, body, signal) {
  const headers = { Authorization: `Bearer ${token()}`, "Content-Type": "application/json" };
  const request = fetch(path, { method, headers, body: JSON.stringify(body), signal, cache: "no-store" });
  const response = await request.catch(() => {
    throw new Error("Clark is not running, so nothing was done.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw response.status === 401 ? new SignedOut(error) : new Error(error);
}

/**
 * Hands over each message of the feed, until it ends or goes silent. EventSource cannot send a header.
 * @param {AbortController} stop
 * @param {(message: import("./main.js").Message) => void} take
 */
export async function follow(stop, take) {
  const { body } = await call("GET", `/view/feed?tab=${tab}`, undefined, stop.signal);
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  while (reader) {
    const watch = setTimeout(() => stop.abort(), SILENCE_MS);
    const { done, value } = await reader.read().finally(() => clearTimeout(watch));
    if (done) return;
    const [first, ...rest] = value.split("\n");
    const lines = [unread + first, ...rest];
    unread = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data:")) take(JSON.parse(line.slice(5)));
  }
}
