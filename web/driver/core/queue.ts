/** The pending queue goes out in order. A refused lock is dropped, and a refused result is kept. */
import { type Book, findJob, heard, keyOfEntry, loadOf, type Pending, type Result, save, waiting } from "./book";
import { noticing } from "./notices";
import { forgetPhotos, readPhoto } from "./photos";
import { isOpen, type JobOnLoad } from "./plan";
import { jobFields, resultFields } from "./result";
import { type Answer, ask, type Failure, isPassing, putPhoto } from "./wire";

const SENT_KEPT = 50;

/** The hub keeps a photo for 30 days without its result. So a result this old sends all its photos again. */
const RESEND_PHOTOS_MS = 20 * 24 * 3_600_000;

/** The driver waits for a lock that has `lastUpdate`, and its reply brings what has changed since. */
export function askLock(book: Book, job: JobOnLoad, lastUpdate?: string): Promise<Answer> {
  const awaited = lastUpdate !== undefined;
  return ask(book, "JOB_LOCK_REQUEST", [
    ["UPDATE_REQUIRED", awaited ? "Y" : "N"], ...jobFields(job), ["LAST_UPDATE", lastUpdate ?? ""],
  ], awaited);
}

/** A refused photo does not hold back its result, but the phone then keeps both. */
async function sendResult(book: Book, result: Result): Promise<Answer> {
  let refused: Failure | undefined;
  const isOld = Date.now() - Date.parse(result.time) > RESEND_PHOTOS_MS;
  for (const photo of result.photos.filter(({ sent }) => isOld || !sent)) {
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

function lockAccepted(book: Book, entry: Pending): void {
  const job = findJob(book, keyOfEntry(entry));
  const load = loadOf(book, entry.load);
  if (job?.load === entry.load && isOpen(job.status)) job.status = "I";
  if (load && entry.outranked) load.cursor = "";
  remove(book, entry);
}

function resultAccepted(book: Book, entry: Pending, { id, job, outcome, extent, time }: Result): void {
  book.sent = [{ id, job: { name: job.name }, outcome, extent, time }, ...book.sent].slice(0, SENT_KEPT);
  remove(book, entry);
}

function refused(book: Book, entry: Pending, { code, text }: Failure): void {
  if (!entry.result) return remove(book, entry);
  entry.refusal = text || code;
  const { name } = entry.result.job;
  book.notices.push({ kind: "refused", job: keyOfEntry(entry), name, details: [entry.refusal], captured: false });
}

export async function flush(book: Book): Promise<void> {
  for (let next; book.token && (next = waiting(book)[0]);) {
    const entry = next;
    const { load, job: id, attempt, result } = entry;
    const answer = heard(book, await (result ? sendResult(book, result) : askLock(book, { load, id, attempt })));
    if (!answer.ack && isPassing(answer)) return;
    if (!answer.ack) refused(book, entry, answer);
    else if (result) resultAccepted(book, entry, result);
    else noticing(book, () => lockAccepted(book, entry));
    await save(book);
    if (answer.ack && result) forgetPhotos(result.photos);
  }
}

/** Without its result, the job is again whatever the hub says. */
export async function discard(book: Book, entry: Pending): Promise<void> {
  const key = keyOfEntry(entry);
  if (book.finished.get(key)?.id === entry.result?.id) book.finished.delete(key);
  remove(book, entry);
  await save(book);
  forgetPhotos(entry.result?.photos ?? []);
}
