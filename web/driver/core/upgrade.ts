/** Brings a book that release 0.1.0 left on the phone up to date. That one has no version. */
import { type Book, BOOK_VERSION, type Draft, findJob, newBook, type Result } from "./book";
import { draftOf, extentOf, toSignFor } from "./draft";

/** That release gave unfinished work an outcome, with this before the driver's note. */
const INVENTED = /^The office (removed|closed|cancelled) the job before the driver had finished/;

/** A signature is taken to be for the counts beside it, and for the job unless that has changed since. */
function upgradeDraft(book: Book, draft: Draft): void {
  const job = findJob(book, draft.job.id);
  const unchanged = job && (job.stamp === draft.job.stamp || !book.changes.has(job.id));
  draft.job.terms = unchanged ? draftOf(book, job).job.terms : "";
  draft.signedFor = toSignFor(draft);
}

function upgradeResult(book: Book, result: Result): void {
  result.extent = extentOf(result.counts);
  if (INVENTED.test(result.reason)) Object.assign(result, { outcome: "U", reason: result.note.trim() });
  const { id, outcome, extent, time } = result;
  if (outcome !== "U") book.finished.set(result.job.id, { id, outcome, extent, time });
}

export function upgraded(stored: Book): Book {
  if (stored.version === BOOK_VERSION) return stored;
  const book = { ...newBook(stored), ...stored };
  for (const draft of book.drafts.values()) upgradeDraft(book, draft);
  for (const { result } of book.queue) {
    if (result) upgradeResult(book, result);
  }
  // Its jobs lack their attempts, and whether they failed.
  for (const load of book.loads) load.cursor = "";
  return book;
}
