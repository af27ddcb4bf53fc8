/** The service worker. It keeps the empty page, so that the installed app can say that Clark is not running. */

/** Everything of the person's comes from /view, and is never kept. */
const IS_EMPTY_PAGE = /^\/([\w.]+\.(js|css|svg))?$/;

/** @param {Request} request @returns {Promise<Response>} */
async function freshOrKept(request) {
  try {
    const response = await fetch(request);
    const copy = response.clone();
    if (response.ok) caches.open("page").then((cache) => cache.put(request, copy));
    return response;
  } catch {
    return (await caches.match(request)) ?? Response.error();
  }
}

self.addEventListener("fetch", (plain) => {
  const event = /** @type {FetchEvent} */ (plain);
  const { origin, pathname } = new URL(event.request.url);
  if (origin === location.origin && IS_EMPTY_PAGE.test(pathname)) event.respondWith(freshOrKept(event.request));
});
