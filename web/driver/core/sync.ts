/** A round sends the queue, and then asks for the list and for each load. Rounds never overlap. */
import { type Book, heard, loadOf, phone, redraw, save, waiting } from "./book";
import { isKeyAlone, mergeLoad } from "./merge";
import { noticing } from "./notices";
import type { Load } from "./plan";
import { flush } from "./queue";
import { queueOrphans } from "./result";
import { ask } from "./wire";
import { child, listOf, textOf } from "./xml";

const JITTER = 0.2;
const RETRY_SECONDS = 10;

let running = false;
let wanted = false;
let timer: number | undefined;

function close(book: Book, id: string): void {
  noticing(book, () => { book.loads = book.loads.filter((load) => load.id !== id); });
}

/** A job is on one load, so one that has come here has left any other. */
function place(book: Book, load: Load): void {
  const ids = new Set(load.jobs.map((job) => job.id));
  const others = book.loads.filter(({ id }) => id !== load.id)
    .map((other) => ({ ...other, jobs: other.jobs.filter((job) => !ids.has(job.id)) }));
  book.loads = [...others, load].sort((a, b) => a.date.localeCompare(b.date) || a.id.localeCompare(b.id));
  for (const entry of waiting(book)) entry.outranked ||= entry.load === load.id;
}

/** Whether the phone now has the load as the office does. */
async function update(book: Book, id: string): Promise<boolean> {
  const cursor = loadOf(book, id)?.cursor ?? "";
  const { ack } = heard(book, await ask(book, "LOAD_UPDATE_REQUEST", [["LOAD_ID", id], ["LAST_UPDATE", cursor]]));
  const element = ack && child(ack, "EPOD_LOAD");
  if (!element) return Boolean(ack);
  const known = loadOf(book, id);
  const load = mergeLoad(element, known);
  if (isKeyAlone(element)) {
    close(book, id);
  } else if (load) {
    noticing(book, () => place(book, load));
  } else {
    if (known) known.cursor = "";
    return cursor !== "" && update(book, id);
  }
  void save(book);
  return true;
}

async function poll(book: Book): Promise<void> {
  const { ack } = heard(book, await ask(book, "LOAD_LIST_REQUEST", []));
  if (!ack) return;
  const listed = listOf(ack, "EPOD_LOADS").map((load) => textOf(load, "EPL_LOAD_ID"));
  let whole = true;
  for (const id of listed) whole = await update(book, id) && whole;
  for (const { id } of book.loads.filter((load) => !listed.includes(load.id))) {
    // One last look tells a job that was cancelled from one that was removed.
    await update(book, id);
    close(book, id);
  }
  if (!whole) return;
  book.updated = Date.now();
  const before = book.queue.length;
  queueOrphans(book);
  wanted ||= book.queue.length > before;
}

async function round(book: Book): Promise<void> {
  await save(book);
  if (phone.storage === "displaced") return;
  if (!navigator.onLine) {
    phone.reachable = false;
    return;
  }
  await flush(book);
  if (book.token) await poll(book);
  await save(book);
}

/** A phone does not always say when its signal is back, so work that waits for one is tried sooner than a poll. */
function secondsToNextRound(book?: Book): number {
  const poll = book?.pollSeconds ?? 30;
  return book && !phone.reachable && waiting(book).length > 0 ? Math.min(poll, RETRY_SECONDS) : poll;
}

async function run(): Promise<void> {
  running = true;
  clearTimeout(timer);
  try {
    while (wanted && phone.book) {
      wanted = false;
      await round(phone.book);
    }
  } finally {
    running = false;
    timer = setTimeout(sync, secondsToNextRound(phone.book) * 1000 * (1 + JITTER * (2 * Math.random() - 1)));
    redraw();
  }
}

export function isSyncing(): boolean {
  return running;
}

/** Starts a round now, or as soon as the present one ends. */
export function sync(): void {
  wanted = true;
  if (!running) void run();
}

export function keepInSync(): void {
  addEventListener("online", sync);
  addEventListener("offline", sync);
  document.addEventListener("visibilitychange", () => document.hidden || sync());
  sync();
}
