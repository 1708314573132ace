/** What a driver captures, and when it is enough. */
import { type Book, type Count, type Draft, type Extent, save } from "./book";
import { type Job, keyOf, type Line, linesOf, nameOf } from "./plan";

export const REFUSED = "Refused";

/** Who gets what. A new time, instruction or place in the order is nothing that a customer signs for. */
function termsOf(job: Job): string {
  const goods = linesOf(job).map(({ key, code, label, planned }) => [key, code, label, planned]).sort();
  return JSON.stringify([job.type, job.name, job.address, goods, job.services.map(({ description }) => description)]);
}

export function draftOf(book: Book, job: Job): Draft {
  const empty = { counts: [], photos: [], signer: "", signature: "", signedFor: "", note: "", failure: "" };
  const { id, attempt, load, stamp } = job;
  const seen = { id, attempt, load, stamp, name: nameOf(job), terms: termsOf(job) };
  return { ...empty, ...book.drafts.get(keyOf(job)), job: seen };
}

/** `job` must be as the driver saw it, since the draft takes its stamp. */
export function capture(book: Book, job: Job, part: Partial<Draft>): void {
  book.drafts.set(keyOf(job), { ...draftOf(book, job), ...part });
  void save(book);
}

/** What a signature that was given now would be for. */
export function toSignFor({ job, counts }: Draft): string {
  return JSON.stringify([job.terms, counts.map(({ of, quantity, reason }) => [of.key, quantity, reason]).sort()]);
}

/** Empty if there is none, or if it was given for something else. */
export function validSignature(draft: Draft): string {
  return draft.signedFor === toSignFor(draft) ? draft.signature : "";
}

export function mustSignAgain(draft: Draft): boolean {
  return draft.signature !== validSignature(draft);
}

export function extentOf(counts: Count[]): Extent {
  if (counts.every(({ of, quantity }) => quantity >= of.planned)) return "all";
  if (counts.some(({ quantity }) => quantity > 0)) return "part";
  return counts.every(({ of, reason }) => reason === REFUSED || of.planned === 0) ? "refused" : "none";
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
export function lacking(draft: Draft, job: Job): "items" | "signature" | "signer" | "proof" | undefined {
  if (unsettled(draft, linesOf(job)).length > 0) return "items";
  if (mustSignAgain(draft)) return "signature";
  if (draft.signature) return draft.signer.trim() ? undefined : "signer";
  return draft.photos.length > 0 ? undefined : "proof";
}
