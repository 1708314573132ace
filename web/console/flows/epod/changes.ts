/**
 * The hub sets a whole load at once. So a change is a function of the load as it is at that moment, and is sent on
 * condition that the load still is so. What two dispatchers do at the same time is thus merged, or refused.
 */
import { ApiError, get, list, type Query, send, withQuery } from "../../../ui";
import type { Job, LoadInDetail, PlacedJob, Plan } from "./types";
import { jobTarget, loadTarget } from "./words";

const ATTEMPTS = 4;

function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

function read(flow: string, id: string): Promise<LoadInDetail> {
  return get(withQuery(loadTarget(flow, id), { detail: true }));
}

export function ifUnchanged({ version }: LoadInDetail): Record<string, string> {
  return { "If-Match": `"${version}"` };
}

function write(flow: string, before: LoadInDetail, plan: Plan, query: Query = {}): Promise<unknown> {
  return send("PUT", withQuery(loadTarget(flow, before.id), query), plan, ifUnchanged(before));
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

function withJobLast(plan: Plan, job: Job): Plan {
  const sequence = Math.max(0, ...plan.jobs.map((one) => one.sequence ?? 0)) + 1;
  return { ...plan, jobs: [...plan.jobs, { ...job, sequence }] };
}

/** The hub would take a known id for that job, and move it here with its status. */
export async function addJob(flow: string, load: string, job: Job): Promise<void> {
  const known = await get<PlacedJob>(jobTarget(flow, job.id)).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
  });
  if (known && (known.load || known.status !== "P")) {
    const where = known.load && `, on the load ${known.load}`;
    throw new Error(`There is a job ${job.id} already${where}. Choose another id.`);
  }
  return changeLoad(flow, load, (plan) => withJobLast(plan, job));
}

export function moveJob(flow: string, job: string, from: string, to: string): Promise<void> {
  return insist(async () => {
    if (from === to) throw new Error("It is on that load already.");
    const [source, target] = await Promise.all([read(flow, from), read(flow, to)]);
    const plan = withJobLast(target.load, jobOf(source.load, job));
    return write(flow, target, plan, { from, from_version: source.version });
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
