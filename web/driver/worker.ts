/** The service worker: it serves one whole release from its cache. A new release has a new worker. */

/** Both are set by worker.cmake. */
declare const RELEASE: string;
declare const FILES: string[];

/** TypeScript cannot have a page's types and a worker's in one project. */
interface WorkerEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
declare const self: {
  addEventListener(name: string, listener: (event: WorkerEvent) => void): void;
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
};

const PREFIX = "driver ";
const CACHE = PREFIX + RELEASE;
const addresses = ["./", ...FILES].map((name) => new URL(name, location.href).href);

async function install(): Promise<void> {
  await (await caches.open(CACHE)).addAll(addresses.map((address) => new Request(address, { cache: "no-cache" })));
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await self.clients.claim();
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const address = event.request.url.replace(/[?#].*/, "");
  if (!addresses.includes(address)) return;
  const cached = caches.match(address, { cacheName: CACHE, ignoreVary: true });
  event.respondWith(cached.then((response) => response ?? fetch(event.request)));
});

export {};
