/** All that the phone holds for one driver. Each has a book of their own, which is saved whole at every change. */
import type { Change } from "./changes";
import { type Job, keyOf, type Line, type Load, type Outcome, type Status } from "./plan";
import { Displaced, write } from "./storage";
import type { Answer, Failure, Sender } from "./wire";

/** `of` is the line as it stood when the driver counted it. */
export interface Count { of: Line; quantity: number; reason: string }
export interface Photo { key: string; digest: string; sent?: boolean }

/** What the driver has captured for a job. */
export interface Draft {
  /** As it was on the screen when the driver last entered something. `terms` is what a customer signs for in it. */
  job: Pick<Job, "id" | "attempt" | "load" | "stamp" | "name"> & { terms: string };
  counts: Count[];
  photos: Photo[];
  signer: string;
  /** A PNG in base64. */
  signature: string;
  /** The terms and counts that the signature was given for. It is void while they are any others. */
  signedFor: string;
  note: string;
  failure: string;
}

/** How much of a job's goods changed hands. "refused" is none, and all by the customer's choice. */
export type Extent = "all" | "part" | "none" | "refused";

export interface Result extends Draft {
  id: string;
  /** U is unfinished work: the job was ended or taken away before the driver gave an outcome. */
  outcome: Outcome | "U";
  extent: Extent;
  reason: string;
  time: string;
  position?: { latitude: number; longitude: number };
}

/** Release 0.1.0 stored no extent. */
export interface Sent extends Pick<Result, "id" | "outcome" | "time"> { job: { name: string }; extent?: Extent }

/** The driver's own word on a job. */
export interface Finished extends Pick<Result, "id" | "extent" | "time"> {
  outcome: Outcome;
  /** The job's stamp when the hub, having the result, last showed it as ended. */
  endedAt?: string;
  /** The hub has the result, and yet shows the job as open. */
  disputed?: boolean;
}

/** A lock, unless it has a result. */
export interface Pending {
  load: string;
  job: string;
  attempt?: string;
  result?: Result;
  /** Why the hub will not take it. */
  refusal?: string;
  /** The lock has hidden a status from the hub, which must be asked for again. */
  outranked?: boolean;
}

/** How an open job stops being the driver's to do. */
export type Withdrawal = "cancelled" | "failed" | "closed" | "removed";

/** About the job in hand. It stops the driver until it is read. */
export interface Notice {
  kind: Withdrawal | "changed" | "released" | "refused";
  /** Its key. */
  job: string;
  name: string;
  details: string[];
  /** The driver had captured something. */
  captured: boolean;
}

/** About the rest of the list. It stays above that until it is read. */
export interface News {
  kind: Withdrawal | "added" | "reopened" | "moved" | "reordered";
  /** Its key. "reordered" is about a load, and has none. */
  job?: string;
  name: string;
}

export const BOOK_VERSION = 2;

/** Its maps are by `keyOf` a job. */
export interface Book extends Sender {
  version: number;
  pollSeconds: number;
  reasons: string[];
  expired: boolean;
  /** When the loads were last known to be the office's. */
  updated?: number;
  loads: Load[];
  drafts: Map<string, Draft>;
  changes: Map<string, Change[]>;
  finished: Map<string, Finished>;
  queue: Pending[];
  notices: Notice[];
  news: News[];
  /** The last job to leave the list was withdrawn, and not finished by the driver. */
  cutShort: boolean;
  sent: Sent[];
}

interface Phone {
  /** Of the driver who is signed on. */
  book?: Book;
  /** The key of the job on the screen. */
  open?: string;
  reachable: boolean;
  storage: "fine" | "failing" | "displaced";
  newRelease: boolean;
}

export const phone: Phone = { reachable: true, storage: "fine", newRelease: false };
export const phoneEvents = new EventTarget();

export function redraw(): void {
  phoneEvents.dispatchEvent(new Event("change"));
}

export function bookKey({ site, user }: Omit<Sender, "token">): string {
  return JSON.stringify(["book", site.toUpperCase(), user]);
}

export function newBook(sender: Sender): Book {
  return {
    ...sender, version: BOOK_VERSION, pollSeconds: 30, reasons: [], expired: false, loads: [], drafts: new Map(),
    changes: new Map(), finished: new Map(), queue: [], notices: [], news: [], cutShort: false, sent: [],
  };
}

export async function save(book: Book): Promise<void> {
  redraw();
  const storage = await write(bookKey(book), book).then(
    () => "fine" as const, (error) => (error instanceof Displaced ? "displaced" : "failing"));
  if (storage === phone.storage) return;
  phone.storage = storage;
  redraw();
}

export function jobsOf(book: Book): Job[] {
  return book.loads.flatMap((load) => load.jobs);
}

export function findJob(book: Book, key: string): Job | undefined {
  return jobsOf(book).find((job) => keyOf(job) === key);
}

export function loadOf(book: Book, id: string): Load | undefined {
  return book.loads.find((load) => load.id === id);
}

/** `key` is that of a Change. */
export function isChanged(book: Book, job: Job, key: string): boolean {
  return book.changes.get(keyOf(job))?.some((change) => change.key === key) ?? false;
}

export function waiting(book: Book): Pending[] {
  return book.queue.filter((entry) => !entry.refusal);
}

export function keyOfEntry({ job, attempt }: Pending): string {
  return keyOf({ id: job, attempt });
}

export function queuedFor(book: Book, job: Job): Pending[] {
  return book.queue.filter((entry) => keyOfEntry(entry) === keyOf(job));
}

/** What the driver has finished, and a lock that waits in the queue, outrank what the hub last said. */
export function statusOf(book: Book, job: Job): Status {
  const finished = book.finished.get(keyOf(job));
  if (finished) return finished.outcome;
  return queuedFor(book, job).some((entry) => !entry.result) ? "I" : job.status;
}

/** Notes what any answer shows of the signal and the sign-on. */
export function heard<T extends Answer | Failure>(book: Book, answer: T): T {
  const code = answer.ack ? "ACK" : answer.code;
  if (code !== "DROPPED") phone.reachable = code !== "SILENCE";
  if (code === "ACK" || code === "AUTH") book.expired = code === "AUTH";
  return answer;
}
