/** A draft becomes a result, and a result a message. */
import { type Book, type Draft, findJob, type Result, statusOf } from "./book";
import { extentOf, hasCapture, validSignature } from "./draft";
import { isOpen, type JobOnLoad, keyOf } from "./plan";
import { newId } from "./wire";
import type { Fields } from "./xml";

/** With the phone's own offset from UTC, since the proof shows the customer's time. */
function localTime(now: Date): string {
  const offset = -now.getTimezoneOffset();
  const clock = new Date(now.getTime() + offset * 60_000).toISOString().slice(0, 19);
  return `${clock}${offset < 0 ? "-" : "+"}${new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16)}`;
}

export function queueResult(
  book: Book, draft: Draft, outcome: Result["outcome"], position?: Result["position"],
): Result {
  const { id: job, attempt, load } = draft.job;
  const reason = [outcome === "X" && draft.failure, draft.note.trim()].filter(Boolean).join(". ");
  const result = {
    ...draft, id: newId(), outcome, extent: extentOf(draft.counts), reason, signature: validSignature(draft),
    time: localTime(new Date()), position,
  };
  book.queue.push({ load, job, attempt, result });
  book.drafts.delete(keyOf(draft.job));
  book.changes.delete(keyOf(draft.job));
  return result;
}

/** Sends what was captured for jobs that the office has ended or taken away. Call it only when every load is up to
 * date, since a job that has left one may have joined another. */
export function queueUnfinished(book: Book): void {
  for (const [key, draft] of book.drafts) {
    const job = findJob(book, key);
    if (job && isOpen(statusOf(book, job))) continue;
    if (hasCapture(draft)) queueResult(book, draft, "U");
    else book.drafts.delete(key);
  }
}

export function jobFields({ load, id, attempt }: JobOnLoad): Fields {
  const fields: Fields = [["LOAD_ID", load], ["JOB_ID", id]];
  return attempt ? [...fields, ["ATTEMPT", attempt]] : fields;
}

export function resultFields(result: Result): Fields {
  const { job, position } = result;
  return [
    ["RESULT_ID", result.id],
    ...jobFields(job),
    ["PLAN_STAMP", job.stamp],
    ["OUTCOME", result.outcome],
    ["REASON", result.reason],
    ["DEVICE_TIME", result.time],
    ["ITEMS", result.counts.map(({ of, quantity, reason }) => ["ITEM", [
      ["CONTAINER_ID", of.container], ["LINE", of.line], ["QUANTITY", String(quantity)], ["REASON", reason],
    ]])],
    ["SIGNED_BY", result.signer],
    ["SIGNATURE", result.signature],
    ["PHOTOS", result.photos.map(({ digest }) => ["PHOTO", digest])],
    ["POSITION", position ? [
      ["LATITUDE", position.latitude.toFixed(6)], ["LONGITUDE", position.longitude.toFixed(6)],
    ] : []],
  ];
}
