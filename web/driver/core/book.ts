/** All that the phone holds for one driver. Each has a book of their own, which is saved whole at every change. */
import type { Change } from "./changes";
import type { Job, Line, Load, Outcome, Status } from "./plan";
import { Displaced, write } from "./storage";
import type { Answer, Failure, Sender } from "./wire";

/** `of` is the line as it stood when the driver counted it. */
export interface Count { of: Line; quantity: number; reason: string }
export interface Photo { key: string; digest: string; sent?: boolean }

/** What the driver has captured for a job. */
export interface Draft {
  job: Pick<Job, "id" | "load" | "stamp" | "name">;
  counts: Count[];
  photos: Photo[];
  signer: string;
  /** A PNG in base64. */
  signature: string;
  note: string;
  failure: string;
}

export interface Result extends Draft {
  id: string;
  outcome: Outcome;
  reason: string;
  time: string;
  position?: { latitude: number; longitude: number };
}

/** A lock, unless it has a result. */
export interface Pending {
  load: string;
  job: string;
  result?: Result;
  /** Why the hub will not take it. */
  refusal?: string;
  /** Its status has hidden one from the hub, which must be asked for again. */
  outranked?: boolean;
}

export interface Notice {
  kind: "changed" | "released" | "cancelled" | "closed" | "removed" | "refused";
  job: string;
  name: string;
  details: string[];
  /** The driver had captured something. */
  captured: boolean;
}

export interface Book extends Sender {
  pollSeconds: number;
  reasons: string[];
  expired: boolean;
  /** When the loads were last known to be the office's. */
  updated?: number;
  loads: Load[];
  drafts: Map<string, Draft>;
  changes: Map<string, Change[]>;
  queue: Pending[];
  notices: Notice[];
  sent: Pick<Result, "id" | "job" | "outcome" | "time">[];
}

interface Phone {
  /** Of the driver who is signed on. */
  book?: Book;
  /** The job on the screen. */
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
    ...sender, pollSeconds: 30, reasons: [], expired: false, loads: [], drafts: new Map(), changes: new Map(),
    queue: [], notices: [], sent: [],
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

export function findJob(book: Book, id: string): Job | undefined {
  return jobsOf(book).find((job) => job.id === id);
}

export function loadOf(book: Book, id: string): Load | undefined {
  return book.loads.find((load) => load.id === id);
}

/** `key` is that of a Change. */
export function isChanged(book: Book, job: Job, key: string): boolean {
  return book.changes.get(job.id)?.some((change) => change.key === key) ?? false;
}

export function waiting(book: Book): Pending[] {
  return book.queue.filter((entry) => !entry.refusal);
}

/** What waits in the queue outranks what the hub last said. */
export function statusOf(book: Book, job: Job): Status {
  const last = waiting(book).filter((entry) => entry.job === job.id).at(-1);
  return last ? last.result?.outcome ?? "I" : job.status;
}

/** Notes what any answer shows of the signal and the sign-on. */
export function heard<T extends Answer | Failure>(book: Book, answer: T): T {
  const code = answer.ack ? "ACK" : answer.code;
  if (code !== "DROPPED") phone.reachable = code !== "SILENCE";
  if (code === "ACK" || code === "AUTH") book.expired = code === "AUTH";
  return answer;
}
