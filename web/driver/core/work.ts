/** Starting and finishing a job. */
import { type Book, findJob, heard, loadOf, queuedFor, type Result, save, statusOf } from "./book";
import { draftOf } from "./draft";
import { mergeJob } from "./merge";
import { noticing } from "./notices";
import { isOpen, type Job, keyOf, type Outcome } from "./plan";
import { askLock } from "./queue";
import { queueResult } from "./result";
import { sync } from "./sync";
import type { Failure } from "./wire";
import { child } from "./xml";

export function queueLock(book: Book, job: Job): void {
  if (statusOf(book, job) !== "P") return;
  book.queue.push({ load: job.load, job: job.id, attempt: job.attempt });
  void save(book);
  sync();
}

/** The reply leaves the load's cursor alone, since it says nothing of the load's other jobs. */
async function lock(book: Book, job: Job, lastUpdate: string): Promise<Failure | undefined> {
  const answer = heard(book, await askLock(book, job, lastUpdate));
  if (!answer.ack) return answer;
  const load = loadOf(book, job.load);
  const known = load?.jobs.find((other) => keyOf(other) === keyOf(job));
  if (!load || !known) return undefined;
  const element = child(answer.ack, "EPOD_JOB");
  const locked = element ? mergeJob(element, known) : { ...known, status: "I" as const };
  if (!locked) {
    load.cursor = "";
    return lastUpdate ? lock(book, job, "") : { code: "RETRY", text: "The office's answer was incomplete." };
  }
  noticing(book, () => { load.jobs = load.jobs.map((other) => (other === known ? locked : other)); });
  return undefined;
}

/** "review" when the lock brought news, which a notice then tells. */
export async function start(book: Book, job: Job): Promise<"go" | "review" | Failure> {
  if (statusOf(book, job) === "I") return "go";
  // Unfinished work frees its job's lock, so a new lock must not overtake it.
  if (!navigator.onLine || queuedFor(book, job).some((entry) => !entry.refusal)) {
    queueLock(book, job);
    return "go";
  }
  const cursor = loadOf(book, job.load)?.cursor ?? "";
  const failure = await lock(book, job, cursor > job.stamp ? cursor : job.stamp);
  void save(book);
  sync();
  const news = !findJob(book, keyOf(job)) || book.notices.some((notice) => notice.job === keyOf(job));
  return failure ?? (news ? "review" : "go");
}

export function finish(book: Book, job: Job, outcome: Outcome, position?: Result["position"]): void {
  if (!isOpen(statusOf(book, job))) return;
  const { id, extent, time } = queueResult(book, draftOf(book, job), outcome, position);
  book.finished.set(keyOf(job), { id, outcome, extent, time });
  book.news = book.news.filter((news) => news.job !== keyOf(job));
  book.cutShort = false;
  void save(book);
  sync();
}
