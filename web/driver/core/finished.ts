/** A job that the driver has finished stays so, even if its result was a conflict and the hub still has it open. Only
 * the office opens it again, by setting it back after it had ended, or else the driver. */
import { type Book, jobsOf, save } from "./book";
import { isOpen, type Job, keyOf } from "./plan";

const REMEMBERED_MS = 7 * 24 * 3_600_000;

/** `jobs` must be as the hub gave them after the queue was last sent. */
export function reviewFinished(book: Book, jobs: Job[]): void {
  const unsent = new Set(book.queue.map((entry) => entry.result?.id));
  for (const job of jobs) {
    const finished = book.finished.get(keyOf(job));
    if (!finished || unsent.has(finished.id)) continue;
    finished.disputed = isOpen(job.status);
    if (!finished.disputed) finished.endedAt = job.stamp;
    // A hub that was restored from a backup has the job open too, but under no later stamp.
    else if (finished.endedAt && job.stamp > finished.endedAt) book.finished.delete(keyOf(job));
  }
}

export function doAgain(book: Book, job: Job): void {
  book.finished.delete(keyOf(job));
  void save(book);
}

export function forgetOldFinished(book: Book): void {
  const held = new Set(jobsOf(book).map(keyOf));
  for (const [key, { time }] of book.finished) {
    if (!held.has(key) && Date.now() - Date.parse(time) > REMEMBERED_MS) book.finished.delete(key);
  }
}
