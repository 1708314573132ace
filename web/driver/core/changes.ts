/** What the office changed in a job, in a driver's words. */
import { type Job, linesOf, LOOSE } from "./plan";

/** `key` is a field of the job, a line's key, or `containerKey`. */
export interface Change { key: string; text: string }

const FIELDS = {
  type: "kind of job", name: "name", address: "address", window: "time", phone: "phone number",
  instructions: "instructions",
} as const;

export function containerKey(id: string): string {
  return `container ${id}`;
}

function fieldChanges(was: Job, now: Job): Change[] {
  return (Object.keys(FIELDS) as (keyof typeof FIELDS)[]).filter((key) => was[key] !== now[key]).map((key) => (
    { key, text: now[key] ? `New ${FIELDS[key]}${key === "type" ? "" : `: ${now[key]}`}` : `No ${FIELDS[key]} now` }));
}

function lineChanges(was: Job, now: Job): Change[] {
  const before = new Map(linesOf(was).map((line) => [line.key, line]));
  const changes = linesOf(now).flatMap(({ key, label, code, planned }) => {
    const old = before.get(key);
    before.delete(key);
    if (!old) return { key, text: `Added: ${planned} × ${label}` };
    if (old.code !== code || old.label !== label) {
      return { key, text: `${planned} × ${label} (${code}), was ${old.planned} × ${old.label} (${old.code})` };
    }
    return old.planned === planned ? [] : { key, text: `${label}: now ${planned}, was ${old.planned}` };
  });
  return [...changes, ...[...before.values()].map(({ key, label }) => ({ key, text: `Removed: ${label}` }))];
}

function containerChanges(was: Job, now: Job): Change[] {
  return now.containers
    .filter(({ id, description, products }) => id !== LOOSE && products.length > 0 &&
      was.containers.some((old) => old.id === id && old.description !== description))
    .map(({ id, description }) => ({ key: containerKey(id), text: `${id}: ${description || "no description now"}` }));
}

export function changesBetween(was: Job, now: Job): Change[] {
  const work = (job: Job): string => job.services.map(({ id, description }) => description || id).join(", ");
  const service = work(was) === work(now) ? [] : [{ key: "services", text: `The work is now: ${work(now) || "none"}` }];
  return [...fieldChanges(was, now), ...containerChanges(was, now), ...lineChanges(was, now), ...service];
}
