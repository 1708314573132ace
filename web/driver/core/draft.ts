/** What a driver captures, and when it is enough. */
import { type Book, type Count, type Draft, save } from "./book";
import { type Job, type Line, linesOf, nameOf } from "./plan";

export function draftOf(book: Book, job: Job): Draft {
  const empty = { counts: [], photos: [], signer: "", signature: "", note: "", failure: "" };
  const { id, load, stamp } = job;
  return { ...empty, ...book.drafts.get(id), job: { id, load, stamp, name: nameOf(job) } };
}

export function capture(book: Book, job: Job, part: Partial<Draft>): void {
  book.drafts.set(job.id, { ...draftOf(book, job), ...part });
  void save(book);
}

export function hasCapture(draft: Draft | undefined): boolean {
  if (!draft) return false;
  const { counts, photos, signer, signature, note } = draft;
  return [counts, photos, signer, signature, note].some((part) => part.length > 0);
}

export function countOf(draft: Draft, line: Line): Count | undefined {
  return draft.counts.find((count) => count.of.key === line.key);
}

/** A count is "stale" once the office has changed its line, and "unexplained" until a difference has a reason. */
export function stateOf(draft: Draft, line: Line): "open" | "stale" | "unexplained" | "exception" | "full" {
  const count = countOf(draft, line);
  if (!count) return "open";
  if (count.of.planned !== line.planned || count.of.code !== line.code) return "stale";
  if (count.reason.trim()) return "exception";
  return count.quantity === line.planned ? "full" : "unexplained";
}

export function unsettled(draft: Draft, lines: Line[]): Line[] {
  return lines.filter((line) => !["exception", "full"].includes(stateOf(draft, line)));
}

/** Those that one tap or a scan may confirm: it never overwrites a difference that the driver has entered. */
export function confirmable(draft: Draft, lines: Line[]): Line[] {
  return unsettled(draft, lines).filter((line) => {
    const count = countOf(draft, line);
    return !count || (count.quantity === count.of.planned && !count.reason);
  });
}

/** Counts of lines that the office has since removed. */
export function strays(draft: Draft, job: Job): Count[] {
  const keys = new Set(linesOf(job).map((line) => line.key));
  return draft.counts.filter((count) => !keys.has(count.of.key));
}

export function recount(book: Book, job: Job, lines: Line[], count?: (line: Line) => Omit<Count, "of">): void {
  const keys = new Set(lines.map((line) => line.key));
  const others = draftOf(book, job).counts.filter(({ of }) => !keys.has(of.key));
  capture(book, job, { counts: [...others, ...count ? lines.map((of) => ({ ...count(of), of })) : []] });
}

export function confirm(book: Book, job: Job, lines: Line[]): void {
  recount(book, job, lines, (line) => ({ quantity: line.planned, reason: "" }));
}

/** A container's barcode stands for all that is in it, and a product's for its first line that is still open. */
export function scanned(draft: Draft, job: Job, barcode: string): { found: Line[]; fresh: Line[] } {
  const is = (code: string): boolean => code.toUpperCase() === barcode.trim().toUpperCase();
  const contents = linesOf(job).filter((line) => is(line.container));
  if (contents.length > 0) return { found: contents, fresh: confirmable(draft, contents) };
  const found = linesOf(job).filter((line) => is(line.code));
  return { found, fresh: confirmable(draft, found).slice(0, 1) };
}

/** What the job still needs before it is complete. With nobody to sign, a photo is the proof. */
export function lacking(draft: Draft, job: Job): "items" | "signer" | "proof" | undefined {
  if (unsettled(draft, linesOf(job)).length > 0) return "items";
  if (draft.signature) return draft.signer.trim() ? undefined : "signer";
  return draft.photos.length > 0 ? undefined : "proof";
}
