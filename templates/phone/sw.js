// Keeps the recording and listening pages on the phone. Takes and votes are the pages' own business.
const FILES = {{ files|safe }};
const PAGES = {{ pages|safe }};
const OFFLINE = "{% url 'offline' %}";
const SIGN_OUT = "{% url 'account_logout' %}";
// With a weak signal, the kept page is better than a long wait for a new one.
const PATIENCE_MS = 2500;
const KEPT_FOR_MS = 3_600_000;

async function keepPage(path, response) {
  if (!response.ok || response.redirected) return;
  const page = response.clone();
  await (await caches.open("pages")).put(path, page);
}

/** Fetch the pages again if they are someone else's, in another language, or old. */
async function keepPages({ account, edition }) {
  const before = await (await caches.match("/kept", { cacheName: "pages" }))?.json();
  if (before && before.account !== account) await caches.delete("pages");
  const now = { account, edition: `${edition} ${FILES}`, at: Date.now() };
  if (before?.account === account && before.edition === now.edition && now.at - before.at < KEPT_FOR_MS) return;
  const spoken = await caches.open("spoken");
  for (const path of PAGES) {
    const response = await fetch(path);
    if (response.redirected) return;
    await keepPage(path, response);
    const instructions = (await response.text()).match(/id="instructions" data-url="(.+?)"/)?.[1];
    if (instructions && !(await spoken.match(instructions))) await spoken.add(instructions);
  }
  await (await caches.open("pages")).put("/kept", new Response(JSON.stringify(now)));
  const files = await caches.open("files");
  for (const file of await files.keys()) {
    if (!FILES.includes(new URL(file.url).pathname)) await files.delete(file);
  }
}

async function page(event, path) {
  const kept = await caches.match(path, { cacheName: "pages", ignoreVary: true });
  const fresh = fetch(event.request);
  if (PAGES.includes(path)) event.waitUntil(fresh.then((response) => keepPage(path, response)).catch(() => {}));
  if (!kept) {
    const offline = () => caches.match(OFFLINE, { ignoreVary: true });
    return fresh.catch(async () => (await offline()) ?? Response.error());
  }
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept));
  return Promise.race([fresh.then((response) => (response.status >= 500 ? kept : response), () => kept), late]);
}

addEventListener("install", (event) => {
  event.waitUntil(caches.open("files").then((files) => files.addAll(FILES)).then(() => skipWaiting()));
});
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("message", (event) => event.waitUntil(keepPages(event.data).catch(() => {})));

addEventListener("fetch", (event) => {
  const { request } = event;
  const path = new URL(request.url).pathname;
  if (request.method === "POST" && request.mode === "navigate") {
    // Whoever signs in next must not be shown the last person's pages.
    if (path === SIGN_OUT || /^\/(accounts\/(login|signup)|card|demo|me\/leave)\//.test(path)) {
      event.waitUntil(caches.delete("pages"));
    }
  } else if (path.startsWith("/static/")) {
    event.respondWith(caches.match(path, { ignoreVary: true }).then((kept) => kept ?? fetch(request)));
  } else if (request.mode === "navigate" && !/^\/downloads\/\d+\/.|\/download\/$/.test(path)) {
    event.respondWith(page(event, path));
  }
});
