/** A round sends the queue, and then polls. Rounds never overlap. */
import { type Book, phone, redraw, save, waiting } from "./book";
import { poll } from "./poll";
import { flush } from "./queue";
import { queueUnfinished } from "./result";

const JITTER = 0.2;
const RETRY_SECONDS = 10;

let running = false;
let wanted = false;
let timer: number | undefined;

async function round(book: Book): Promise<void> {
  await save(book);
  if (phone.storage === "displaced") return;
  if (!navigator.onLine) {
    phone.reachable = false;
    return;
  }
  await flush(book);
  const whole = book.token !== "" && await poll(book);
  const queued = book.queue.length;
  if (whole) queueUnfinished(book);
  wanted ||= book.queue.length > queued;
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
