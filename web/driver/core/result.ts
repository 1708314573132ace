/** A draft becomes a result, and a result a message. */
import { type Book, type Draft, findJob, type Result, statusOf } from "./book";
import { hasCapture } from "./draft";
import { isOpen, type Outcome } from "./plan";
import { newId } from "./wire";
import type { Fields } from "./xml";

/** With the phone's own offset from UTC, since the proof shows the customer's time. */
function localTime(now: Date): string {
  const offset = -now.getTimezoneOffset();
  const clock = new Date(now.getTime() + offset * 60_000).toISOString().slice(0, 19);
  return `${clock}${offset < 0 ? "-" : "+"}${new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16)}`;
}

export function queueResult(
  book: Book, draft: Draft, outcome: Outcome, reason: string, position?: Result["position"],
): void {
  const { id: job, load } = draft.job;
  const reasons = [reason, draft.note.trim()].filter(Boolean).join(". ");
  const result = { ...draft, id: newId(), outcome, reason: reasons, time: localTime(new Date()), position };
  book.queue.push({ load, job, result });
  book.drafts.delete(job);
  book.changes.delete(job);
}

/** Sends what was captured for jobs that the office has ended or taken away. Call it only when every load is up to
 * date, since a job that has left one may have joined another. */
export function queueOrphans(book: Book): void {
  for (const [id, draft] of book.drafts) {
    const job = findJob(book, id);
    const status = job && statusOf(book, job);
    if (isOpen(status)) continue;
    const deed = !job ? "removed" : status === "C" ? "closed" : "cancelled";
    const reason = `The office ${deed} the job before the driver had finished`;
    if (hasCapture(draft)) queueResult(book, draft, status === "C" ? "C" : "X", reason);
    else book.drafts.delete(id);
  }
}

export function resultFields(result: Result): Fields {
  const { job, position } = result;
  return [
    ["RESULT_ID", result.id],
    ["LOAD_ID", job.load],
    ["JOB_ID", job.id],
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
