/** Marks what the office has changed, and tells the driver if it concerns the job in hand. */
import { type Book, jobsOf, type Notice, phone, statusOf } from "./book";
import { type Change, changesBetween } from "./changes";
import { hasCapture } from "./draft";
import { isOpen, type Job, nameOf, type Status } from "./plan";

interface Seen { job: Job; status: Status }

function look(book: Book): Map<string, Seen> {
  return new Map(jobsOf(book).map((job) => [job.id, { job, status: statusOf(book, job) }]));
}

function kindOf(was: Seen, now: Seen | undefined, changes: Change[]): Notice["kind"] | undefined {
  if (!now) return "removed";
  if (!isOpen(now.status)) return now.status === "X" ? "cancelled" : "closed";
  if (changes.length > 0) return "changed";
  return was.status === "I" && now.status === "P" ? "released" : undefined;
}

/** It replaces an unread notice about the same job, which is no longer the whole truth. */
function tell(book: Book, job: Job, kind: Notice["kind"], changes: Change[]): void {
  const unread = book.notices.find((notice) => notice.job === job.id && notice.kind !== "refused");
  if (kind === "released" && unread?.kind === "changed") return;
  const details = kind === "changed" ? [...unread?.details ?? [], ...changes.map((change) => change.text)] : [];
  book.notices = book.notices.filter((notice) => notice !== unread);
  book.notices.push({ kind, job: job.id, name: nameOf(job), details, captured: hasCapture(book.drafts.get(job.id)) });
}

/** Every change that comes from the hub is made inside this. It must replace jobs, not alter their plans. */
export function noticing(book: Book, change: () => void): void {
  const before = look(book);
  change();
  const after = look(book);
  for (const [id, was] of before) {
    const now = after.get(id);
    const changes = now ? changesBetween(was.job, now.job) : [];
    const earlier = book.changes.get(id)?.filter((old) => !changes.some(({ key }) => key === old.key)) ?? [];
    if (!isOpen(now?.status)) book.changes.delete(id);
    else if (changes.length > 0) book.changes.set(id, [...earlier, ...changes]);

    const inHand = was.status === "I" || (was.status === "P" && (phone.open === id || book.drafts.has(id)));
    const kind = inHand && kindOf(was, now, changes);
    if (kind) tell(book, was.job, kind, changes);
  }
}
