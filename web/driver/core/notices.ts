/** Marks what the office has changed, and tells the driver: by a notice for the job in hand, and else as news. */
import { type Book, jobsOf, type News, type Notice, phone, statusOf, type Withdrawal } from "./book";
import { type Change, changesBetween } from "./changes";
import { hasCapture } from "./draft";
import { isOpen, type Job, keyOf, nameOf, type Status } from "./plan";

interface Seen { job: Job; status: Status }

/** By key, in the order of the list. */
type Look = Map<string, Seen>;

function look(book: Book): Look {
  return new Map(jobsOf(book).map((job) => [keyOf(job), { job, status: statusOf(book, job) }]));
}

function withdrawalOf(now: Seen | undefined): Withdrawal | undefined {
  if (!now) return "removed";
  if (now.status === "X") return now.job.failed ? "failed" : "cancelled";
  return now.status === "C" ? "closed" : undefined;
}

/** Takes back what is still unread about a job, since that is no longer the whole truth. */
function retract(book: Book, job: Job): void {
  book.notices = book.notices.filter((notice) => notice.job !== keyOf(job) || notice.kind === "refused");
  book.news = book.news.filter((news) => news.job !== keyOf(job));
}

function tell(book: Book, job: Job, kind: Notice["kind"], changes: Change[] = []): void {
  const key = keyOf(job);
  const unread = book.notices.find((notice) => notice.job === key && notice.kind === "changed");
  if (kind === "released" && unread) return;
  const details = kind === "changed" ? [...unread?.details ?? [], ...changes.map((change) => change.text)] : [];
  retract(book, job);
  book.notices.push({ kind, job: key, name: nameOf(job), details, captured: hasCapture(book.drafts.get(key)) });
}

function report(book: Book, job: Job, kind: News["kind"]): void {
  retract(book, job);
  book.news.push({ kind, job: keyOf(job), name: nameOf(job) });
}

function mark(book: Book, key: string, changes: Change[]): void {
  const earlier = book.changes.get(key)?.filter((old) => !changes.some((change) => change.key === old.key)) ?? [];
  if (changes.length > 0) book.changes.set(key, [...earlier, ...changes]);
}

/** What has become of a job that was open. */
function follow(book: Book, was: Seen, now: Seen | undefined): void {
  const key = keyOf(was.job);
  const inHand = was.status === "I" || phone.open === key || book.drafts.has(key);
  const withdrawal = withdrawalOf(now);
  if (withdrawal) {
    book.changes.delete(key);
    book.cutShort = true;
    (inHand ? tell : report)(book, was.job, withdrawal);
  } else if (now) {
    const changes = changesBetween(was.job, now.job);
    mark(book, key, changes);
    if (inHand && changes.length > 0) tell(book, was.job, "changed", changes);
    else if (was.status === "I" && now.status === "P") tell(book, was.job, "released");
    if (now.job.load !== was.job.load) reportMove(book, now.job);
  }
}

/** Unlike other news, it leaves a notice about the job standing. */
function reportMove(book: Book, job: Job): void {
  if (book.news.some((news) => news.job === keyOf(job))) return;
  book.news.push({ kind: "moved", job: keyOf(job), name: nameOf(job) });
}

/** A job that comes, goes or ends renumbers the others, but does not reorder them. */
function reportOrder(book: Book, load: string, before: Look, after: Look): void {
  const isThere = (seen?: Seen): boolean => seen?.job.load === load && isOpen(seen.status);
  const order = (of: Look): string[] => (
    [...of.keys()].filter((key) => isThere(before.get(key)) && isThere(after.get(key))));
  const now = order(after);
  const name = `Load ${load}`;
  const unread = book.news.some((news) => news.kind === "reordered" && news.name === name);
  if (!unread && order(before).some((key, i) => key !== now[i])) book.news.push({ kind: "reordered", name });
}

/** Every change that comes from the hub is made inside this. It must replace jobs, not alter their plans. */
export function noticing(book: Book, change: () => void): void {
  const before = look(book);
  change();
  const after = look(book);
  for (const [key, was] of before) {
    if (isOpen(was.status)) follow(book, was, after.get(key));
  }
  // The first jobs that a phone gets are no change to anything.
  if (!book.updated) return;
  for (const [key, { job, status }] of after) {
    const was = before.get(key);
    if (isOpen(status) && !isOpen(was?.status)) report(book, job, was ? "reopened" : "added");
  }
  for (const { id } of book.loads) reportOrder(book, id, before, after);
}
