import { capital } from "../../ui/text";
import type { Extent } from "../core/book";
import type { Job } from "../core/plan";

interface Kind { noun: string; done: string; items: string }

const DELIVERY: Kind = { noun: "delivery", done: "delivered", items: "Items" };
const KINDS: Record<string, Kind> = {
  C: { noun: "collection", done: "collected", items: "Items" },
  S: { noun: "service", done: "done", items: "Work" },
};

export function kindOf(job: Job): Kind {
  return KINDS[job.type] ?? DELIVERY;
}

/** For a job that the driver has completed. */
export function extentText(job: Job, extent: Extent): string {
  const { done } = kindOf(job);
  return { all: capital(done), part: `Part ${done}`, none: `Nothing ${done}`, refused: "All refused" }[extent];
}

export function counted(n: number, noun: string): string {
  return `${n}\u00a0${noun}${n === 1 ? "" : "s"}`;
}

export function dayText(date: string): string {
  return new Date(`${date}T12:00`).toLocaleDateString(undefined, { weekday: "short", day: "numeric", month: "short" });
}

export function timeText(time: string | number): string {
  const then = new Date(time);
  const day = then.toDateString() === new Date().toDateString() ? {} : { day: "numeric", month: "short" } as const;
  return then.toLocaleString(undefined, { ...day, hour: "numeric", minute: "2-digit" });
}
