/** A poll asks for the list and for each load. It applies the answers together, so that a job which goes from one of
 * the driver's loads to another is never seen to vanish. */
import { type Book, heard, loadOf, statusOf, waiting } from "./book";
import { forgetOldFinished, reviewFinished } from "./finished";
import { isKeyAlone, mergeLoad } from "./merge";
import { noticing } from "./notices";
import { isOpen, keyOf, type Load } from "./plan";
import { ask } from "./wire";
import { child, listOf, textOf } from "./xml";

/** A load as the office has it, or why there is none. A request is "dropped" when it gives way to a lock. */
type Update = Load | "gone" | "unknown" | "dropped";

async function askUpdate(book: Book, id: string, cursor: string): Promise<Update> {
  const answer = heard(book, await ask(book, "LOAD_UPDATE_REQUEST", [["LOAD_ID", id], ["LAST_UPDATE", cursor]]));
  if (!answer.ack && answer.code === "DROPPED") return "dropped";
  if (!answer.ack) return answer.code === "NOT_FOUND" ? "gone" : "unknown";
  const element = child(answer.ack, "EPOD_LOAD");
  if (!element) return loadOf(book, id) ?? "unknown";
  if (isKeyAlone(element)) return "gone";
  return mergeLoad(element, loadOf(book, id)) ?? (cursor ? askUpdate(book, id, "") : "unknown");
}

/** A job is on one load, so one that has come here has left any other. */
function place(book: Book, load: Load): void {
  const keys = new Set(load.jobs.map(keyOf));
  const others = book.loads.filter(({ id }) => id !== load.id)
    .map((other) => ({ ...other, jobs: other.jobs.filter((job) => !keys.has(keyOf(job))) }));
  book.loads = [...others, load].sort((a, b) => a.date.localeCompare(b.date) || a.id.localeCompare(b.id));
  for (const entry of waiting(book)) entry.outranked ||= entry.load === load.id;
}

function apply(book: Book, updates: Map<string, Update>): void {
  const loads = [...updates.values()].filter((update) => typeof update !== "string");
  const changed = loads.filter((load) => !book.loads.includes(load));
  book.loads = book.loads.filter(({ id }) => updates.get(id) !== "gone");
  for (const load of changed) place(book, load);
  reviewFinished(book, loads.flatMap((load) => load.jobs));
}

/** Whether the phone now has every load as the office does. */
export async function poll(book: Book): Promise<boolean> {
  const { ack } = heard(book, await ask(book, "LOAD_LIST_REQUEST", []));
  if (!ack) return false;
  const listed = listOf(ack, "EPOD_LOADS").map((load) => textOf(load, "EPL_LOAD_ID"));

  // A load that has left the list gets one last look, which tells a job that was cancelled from one that was removed.
  const updates = new Map<string, Update>();
  for (const id of new Set([...listed, ...book.loads.map((load) => load.id)])) {
    const update = await askUpdate(book, id, loadOf(book, id)?.cursor ?? "");
    // The lock's reply will be newer than the answers so far, and another round follows it.
    if (update === "dropped") return false;
    updates.set(id, update);
  }
  noticing(book, () => apply(book, updates));
  if ([...updates.values()].includes("unknown")) return false;

  const hasWork = (load: Load): boolean => load.jobs.some((job) => isOpen(statusOf(book, job)));
  book.loads = book.loads.filter((load) => listed.includes(load.id) || hasWork(load));
  book.updated = Date.now();
  forgetOldFinished(book);
  return true;
}
