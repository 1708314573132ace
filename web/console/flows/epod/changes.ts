/**
 * The hub sets a whole load at once. So a change is a function of the load as it is at that moment, and is sent on
 * condition that the load still is so. What two dispatchers do at the same time is thus merged, or refused.
 */
import { ApiError, get, list, type Query, send, withQuery } from "../../../ui";
import type { Job, LoadInDetail, PlacedJob, Plan } from "./types";
import { isOpen, jobTarget, loadTarget, pastDate } from "./words";

const ATTEMPTS = 4;

function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

function read(flow: string, id: string, date?: string): Promise<LoadInDetail> {
  return get(withQuery(loadTarget(flow, id), { detail: true, date }));
}

export function ifUnchanged({ version }: LoadInDetail): Record<string, string> {
  return { "If-Match": `"${version}"` };
}

/** The hub only warns of a job that it would not put on the load, and here that job is the whole change. */
async function write(flow: string, before: LoadInDetail, plan: Plan, query: Query = {}): Promise<void> {
  const { problems: [warning] } = await send<{ problems: { message: string }[] }>(
    "PUT", withQuery(loadTarget(flow, before.id), query), plan, ifUnchanged(before));
  if (warning) throw new Error(warning.message);
}

/** Jobs that have ended stay on their day. To name them for a later one would plan them again. */
export function redated(before: Plan, after: Plan): Plan {
  const isLater = before.date && after.date && after.date > before.date;
  return isLater ? { ...after, jobs: after.jobs.filter(isOpen) } : after;
}

async function insist(attempt: () => Promise<unknown>): Promise<void> {
  for (let left = ATTEMPTS - 1; ; left--) {
    try {
      return void await attempt();
    } catch (error) {
      if (!hasStatus(error, 412) || left === 0) throw error;
    }
  }
}

export function changeLoad(flow: string, id: string, change: (plan: Plan) => Plan): Promise<void> {
  return insist(async () => {
    const before = await read(flow, id);
    return write(flow, before, change(before.load));
  });
}

export async function makeLoad(flow: string, id: string, plan: Plan): Promise<void> {
  await send("PUT", loadTarget(flow, id), plan, { "If-None-Match": "*" }).catch((error: unknown) => {
    throw hasStatus(error, 412) ? new Error(`There is a load ${id} already. Choose another id.`) : error;
  });
}

/** Blind to what the hub does not keep: empty values, spaces at either end, and whether a number is text. */
function essence(value: unknown): string {
  if (typeof value !== "object" || value === null) return `${(value as string | number | undefined) ?? ""}`.trim();
  const parts = Object.entries(value).map(([name, part]) => [name, essence(part)]).filter(([, part]) => part);
  return parts.length ? JSON.stringify(parts.sort()) : "";
}

export function same(a: unknown, b: unknown): boolean {
  return essence(a) === essence(b);
}

/** One form's changes to a record that others may change while the form is open. */
export class Edit<T extends object> {
  private accepted: Partial<T> = {};

  constructor(private readonly opened: T) {}

  /** Lays what was typed over `now`. A field that both have changed is refused once, so that a person decides. */
  merge(typed: Partial<T>, now: T): T {
    const mine = (Object.keys(typed) as (keyof T & string)[]).filter((name) => !same(typed[name], this.opened[name]));
    const known = { ...this.opened, ...this.accepted };
    const both = mine.filter((name) => !same(now[name], known[name]) && !same(now[name], typed[name]));
    for (const name of both) this.accepted[name] = now[name];
    if (both.length > 0) {
      const told = both.map((name) => `the ${name}${typeof now[name] === "string" ? ` to “${now[name]}”` : ""}`);
      throw new Error(`Someone else has changed ${list(told)} meanwhile. Save again to replace that with yours.`);
    }
    return { ...now, ...Object.fromEntries(mine.map((name) => [name, typed[name]])) };
  }
}

export function jobOf(plan: Plan, id: string): Job {
  const job = plan.jobs.find((one) => one.id === id);
  if (!job) throw new Error(`Someone else has moved or removed the job ${id} meanwhile.`);
  return job;
}

/** It takes the place of an earlier attempt that the load shows. */
function withJobLast(plan: Plan, job: Job): Plan {
  const sequence = Math.max(0, ...plan.jobs.map((one) => one.sequence ?? 0)) + 1;
  return { ...plan, jobs: [...plan.jobs.filter(({ id }) => id !== job.id), { ...job, sequence }] };
}

function withNewJob(plan: Plan, load: string, job: Job): Plan {
  if (plan.jobs.some(({ id }) => id === job.id)) throw new Error(`The load ${load} has a job ${job.id} already.`);
  return withJobLast(plan, job);
}

/** The hub would take the id of an open job for that job, and move it here. */
async function mustNotBeOpen(flow: string, id: string): Promise<void> {
  const known = await get<PlacedJob>(jobTarget(flow, id)).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
  });
  if (known?.load && isOpen(known)) throw new Error(`There is a job ${id} already, on the load ${known.load}.`);
}

export async function addJob(flow: string, load: string, job: Job): Promise<void> {
  await mustNotBeOpen(flow, job.id);
  return changeLoad(flow, load, (plan) => withNewJob(plan, load, job));
}

/** An open job moves. One that failed or was cancelled stays, and the other load gets a new attempt. */
export function moveJob(flow: string, id: string, from: LoadInDetail, to: string): Promise<void> {
  return insist(async () => {
    if (from.id === to && !from.past) throw new Error("It is on that load already.");
    const [source, target] = await Promise.all([read(flow, from.id, pastDate(from)), read(flow, to)]);
    const job = jobOf(source.load, id);
    if (!isOpen(job)) return addJob(flow, to, job);
    return write(flow, target, withJobLast(target.load, job), { from: from.id, from_version: source.version });
  });
}

/** Swaps a job with its neighbour. It renumbers as few as it can, since the driver is told of each. */
export function shifted(plan: Plan, id: string, by: 1 | -1): Plan {
  const job = jobOf(plan, id), other = plan.jobs[plan.jobs.indexOf(job) + by];
  if (!other) return plan;
  let last = -1;
  const jobs = plan.jobs.map((place) => {
    last = Math.max(place.sequence ?? 0, last + 1);
    const taker = place === job ? other : place === other ? job : place;
    return last === (taker.sequence ?? 0) ? taker : { ...taker, sequence: last };
  });
  return { ...plan, jobs };
}
