/** The pending queue goes out in order. A refused lock is dropped, and a refused result is kept. */
import { type Book, findJob, heard, loadOf, type Pending, type Result, save, waiting } from "./book";
import { noticing } from "./notices";
import { forgetPhotos, readPhoto } from "./photos";
import { isOpen } from "./plan";
import { resultFields } from "./result";
import { type Answer, ask, type Failure, isPassing, putPhoto } from "./wire";

const SENT_KEPT = 50;

/** The driver waits for a lock that has `lastUpdate`, and its reply brings what has changed since. */
export function askLock(book: Book, load: string, job: string, lastUpdate?: string): Promise<Answer> {
  const awaited = lastUpdate !== undefined;
  return ask(book, "JOB_LOCK_REQUEST", [
    ["UPDATE_REQUIRED", awaited ? "Y" : "N"], ["LOAD_ID", load], ["JOB_ID", job], ["LAST_UPDATE", lastUpdate ?? ""],
  ], awaited);
}

/** A refused photo does not hold back its result, but the phone then keeps both. */
async function sendResult(book: Book, result: Result): Promise<Answer> {
  let refused: Failure | undefined;
  for (const photo of result.photos.filter(({ sent }) => !sent)) {
    const bytes = await readPhoto(photo);
    const failure = bytes && await putPhoto(book, photo.digest, bytes);
    if (failure && isPassing(failure)) return failure;
    photo.sent = !failure;
    refused ??= failure;
  }
  const answer = await ask(book, "JOB_RESULT_REQUEST", resultFields(result));
  return answer.ack ? refused ?? answer : answer;
}

function remove(book: Book, entry: Pending): void {
  book.queue = book.queue.filter((other) => other !== entry);
}

function accepted(book: Book, entry: Pending): void {
  const { result } = entry;
  const job = findJob(book, entry.job);
  const load = loadOf(book, entry.load);
  if (job?.load === entry.load && isOpen(job.status)) job.status = result?.outcome ?? "I";
  if (load && entry.outranked) load.cursor = "";
  if (result) {
    const { id, outcome, time } = result;
    book.sent = [{ id, job: result.job, outcome, time }, ...book.sent].slice(0, SENT_KEPT);
  }
  remove(book, entry);
}

function refused(book: Book, entry: Pending, { code, text }: Failure): void {
  if (!entry.result) return remove(book, entry);
  entry.refusal = text || code;
  const { name } = entry.result.job;
  book.notices.push({ kind: "refused", job: entry.job, name, details: [entry.refusal], captured: false });
}

export async function flush(book: Book): Promise<void> {
  for (let next; book.token && (next = waiting(book)[0]);) {
    const entry = next;
    const { load, job, result } = entry;
    const answer = heard(book, await (result ? sendResult(book, result) : askLock(book, load, job)));
    if (!answer.ack && isPassing(answer)) return;
    if (answer.ack) noticing(book, () => accepted(book, entry));
    else refused(book, entry, answer);
    await save(book);
    if (answer.ack && result) forgetPhotos(result.photos);
  }
}

export async function discard(book: Book, entry: Pending): Promise<void> {
  remove(book, entry);
  await save(book);
  forgetPhotos(entry.result?.photos ?? []);
}
