/** How loads and jobs stand, and where they are. */
import type { ComponentChildren, VNode } from "preact";
import { address, Badge, count, type Link, type Mark, path, type Query, Time, withQuery } from "../../../ui";
import type { Job, JobType, LoadInDetail, Outcome, Result, ResultInDetail, Status } from "./types";

export const at = {
  board: (flow: string, query?: Query): string => address(["epod", flow], query),
  tab: (flow: string, tab: string): string => address(["epod", flow, tab]),
  /** With a `date` that the load has left, it is the load as it was then. */
  load: (flow: string, load: string, date?: string, only?: "short"): string =>
    address(["epod", flow, "load", load], { date, only }),
  job: (flow: string, job: string): string => address(["epod", flow, "job", job]),
  proof: (flow: string, id: number | string): string => address(["epod", flow, "proof", id]),
};

export function loadTarget(flow: string, load: string): string {
  return path`flows/${flow}/loads/${load}`;
}

export function jobTarget(flow: string, job: string): string {
  return path`flows/${flow}/jobs/${job}`;
}

/** For an act on the very attempt that is shown, which need not be the latest. */
export function attemptTarget(flow: string, { id, attempt = 1 }: Job, act: "status" | "release"): string {
  return withQuery(`${jobTarget(flow, id)}/${act}`, { attempt });
}

export function trailToBoard(flow: string, date?: string): Link[] {
  return [{ label: "Dispatch", href: at.board(flow, { date: date === today() ? undefined : date }) }];
}

/** In the reader's zone. */
export function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function dayAfter(date: string, days: number): string {
  return new Date(Date.parse(date) + days * 86_400_000).toISOString().slice(0, 10);
}

export function dayInWords(date?: string): string {
  if (!date) return "No date";
  const year = date.slice(0, 4) === today().slice(0, 4) ? undefined : "numeric";
  return new Date(date).toLocaleDateString(undefined,
    { weekday: "short", day: "numeric", month: "short", year, timeZone: "UTC" });
}

export const TYPES: Record<JobType, { noun: string; done: string }> = {
  D: { noun: "Delivery", done: "Delivered" },
  C: { noun: "Collection", done: "Collected" },
  S: { noun: "Service", done: "Done" },
};

export const STATUSES: Record<Status, Mark> = {
  P: { tone: "plain", label: "Pending" },
  I: { tone: "info", label: "In progress" },
  C: { tone: "good", label: "Complete" },
  X: { tone: "warn", label: "Cancelled" },
};

export const OUTCOMES: Record<Outcome, Mark> = {
  C: STATUSES.C,
  X: { tone: "bad", label: "Failed" },
  U: { tone: "plain", label: "Unfinished" },
};

export function outcomeOf({ outcome, goods }: Pick<Result, "outcome" | "goods">): Mark {
  if (goods === "refused") return { tone: "bad", label: "Refused" };
  return goods === "short" ? { tone: "warn", label: "Short" } : OUTCOMES[outcome];
}

export function isOpen({ status }: Pick<Job, "status">): boolean {
  return status === "P" || status === "I";
}

export function isUnsettled({ conflict, settled }: Pick<Result, "conflict" | "settled">): boolean {
  return !!conflict && !settled;
}

export function resultsOf({ results }: LoadInDetail, job: Job): Result[] {
  return results.filter((result) => result.job === job.id && result.attempt === (job.attempt ?? 1));
}

/** A job that a driver ended stands as the driver reported it. */
export function standingOf(detail: LoadInDetail, job: Job): Mark {
  const result = resultsOf(detail, job).find(({ stands }) => stands);
  return result ? outcomeOf(result) : STATUSES[job.status ?? "P"];
}

export function isShort(detail: LoadInDetail, job: Job): boolean {
  return resultsOf(detail, job).some(({ stands, goods }) => stands && (goods === "short" || goods === "refused"));
}

/** A result names its items by their lines alone, so only the job that the driver had says what they are. */
export function jobShown({ job_seen, job_then }: ResultInDetail): Job | null {
  return job_seen ?? job_then;
}

/** The date that leads to this view of the load. */
export function pastDate({ past, load }: LoadInDetail): string | undefined {
  return past ? load.date : undefined;
}

/** As the hub compares drivers. */
export function folded(driver = ""): string {
  return driver.trim().normalize().toUpperCase();
}

export function nameOf(job: Job): string {
  return job.name ?? job.id;
}

export function goodsInWords({ containers = [], products = [], service }: Job): string {
  if (service) return service.description ?? service.id;
  const lines = containers.flatMap((container) => container.products ?? []).length + products.length;
  return [containers.length && count(containers.length, "container"), lines && count(lines, "product")]
    .filter(Boolean).join(", ");
}

/** A piece for each job. */
export function Progress({ detail, children }: { detail: LoadInDetail; children?: ComponentChildren }): VNode {
  const { jobs } = detail.load;
  return (
    <div class="progress">
      <div aria-hidden="true">
        {jobs.map((job) => {
          const { tone, label } = standingOf(detail, job);
          return <i key={job.id} class={tone} title={`${nameOf(job)}: ${label}`} />;
        })}
      </div>
      <small>
        {jobs.length ? `${jobs.filter((job) => !isOpen(job)).length} of ${jobs.length} ended` : "No jobs"}{children}
      </small>
    </div>
  );
}

/** A phone stops asking for a load that has no open job, so then there is nothing for it to have. */
export function PhoneBadge({ detail }: { detail: LoadInDetail }): VNode {
  const { load, last_contact, phone_has_latest, unknown_driver } = detail;
  if (!load.driver || !load.jobs.some(isOpen)) return <span class="faint">Nothing to send</span>;
  if (unknown_driver) return <Badge tone="bad">No such driver</Badge>;
  if (phone_has_latest) return <Badge tone="good">Up to date</Badge>;
  return <Badge tone="warn">{last_contact ? "Change waiting" : "Not fetched"}</Badge>;
}

export function LastContact({ detail: { last_contact } }: { detail: LoadInDetail }): VNode | null {
  return last_contact ? <small>Last contact <Time at={last_contact} /></small> : null;
}
