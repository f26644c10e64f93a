// Shows the offline page when the site can't be reached. It stores that page's styles, and never an answer.

const PAGE = {{ page|safe }};
const FILES = {{ files|safe }};
const STORE = FILES.join(); // The addresses hold fingerprints of the files.

async function dropOlderStores() {
  for (const name of await caches.keys()) {
    if (name !== STORE) await caches.delete(name);
  }
}

addEventListener("install", (event) => {
  event.waitUntil(caches.open(STORE).then((store) => store.addAll(FILES)).then(() => skipWaiting()));
});

// With preloading, a page is asked for while this worker is still waking up.
addEventListener("activate", (event) => {
  event.waitUntil(Promise.all([dropOlderStores(), registration.navigationPreload?.enable(), clients.claim()]));
});

async function openPage(event) {
  try {
    return (await event.preloadResponse) ?? (await fetch(event.request));
  } catch {
    return new Response(PAGE, { headers: { "Content-Type": "text/html; charset=utf-8" } });
  }
}

// A form that fails to send is left to the browser, which can offer to send it again.
addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.mode === "navigate" && request.method === "GET") {
    event.respondWith(openPage(event));
  } else if (FILES.some((file) => request.url === location.origin + file)) {
    event.respondWith(caches.match(request, { ignoreVary: true }).then((stored) => stored ?? fetch(request)));
  }
});
