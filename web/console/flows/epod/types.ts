export type Status = "P" | "I" | "C" | "X";
export type Outcome = "C" | "X" | "U";
export type Goods = "whole" | "short" | "refused";
export type JobType = "D" | "C" | "S";

/** The hub leaves out what is empty, and takes a number as text too. */
export interface Product {
  line: number;
  code?: string;
  description?: string;
  quantity?: number | string;
}

export interface Container {
  id: string;
  description?: string;
  products?: Product[];
}

export interface Job {
  id: string;
  type: JobType;
  status?: Status;
  /** Absent for the first. */
  attempt?: number;
  /** The partner whose it is, and who gets its proof. */
  owner?: string;
  sequence?: number;
  name?: string;
  address?: string;
  instructions?: string;
  phone?: string;
  window?: string;
  containers?: Container[];
  products?: Product[];
  service?: { id: string; description?: string };
}

export interface Plan {
  driver?: string;
  vehicle?: string;
  date?: string;
  /** In the order in which they are driven. */
  jobs: Job[];
}

export interface Lock {
  job: string;
  holder: string;
  since: string;
}

export interface Result {
  id: number;
  load: string;
  job: string;
  driver: string;
  outcome: Outcome;
  attempt: number;
  goods: Goods | null;
  /** The job has its status from this result. */
  stands: boolean;
  received: string;
  conflict: string | null;
  settled: string | null;
}

/** `job` is null for a case that is about the whole load, or its driver. */
export interface LoadCase {
  id: number;
  job: string | null;
  cause: string | null;
}

export interface LoadInDetail {
  id: string;
  version: string;
  owner: string | null;
  load: Plan;
  locks: Lock[];
  phone_has_latest: boolean;
  last_contact: string | null;
  /** Oldest first. */
  results: Result[];
  new_attempts: string[];
  cases: LoadCase[];
  unknown_driver: boolean;
  /** The load has gone on to another day, and this is what ended before. */
  past: boolean;
}

export interface Day {
  loads: number;
  jobs: Record<Status, number>;
  unassigned: number;
  behind: number;
  short: number;
  unknown_driver: number;
  undated: number;
  cases: number;
  left_open: number;
  conflicts: number;
}

/** `load` is empty if the job was removed. */
export interface PlacedJob {
  job: Job;
  status: Status;
  failed: boolean;
  load: string;
  date: string;
  driver: string;
}

export interface ProofItem {
  container: string;
  line: number | null;
  quantity: number | null;
  reason: string;
}

export interface Proof extends Pick<Result, "load" | "job" | "driver" | "outcome" | "received"> {
  reason: string;
  plan_stamp: string;
  device_time: string;
  items: ProofItem[];
  signed_by: string;
  signature: string;
  photos: string[];
  position: { latitude: number; longitude: number } | null;
}

export interface ResultInDetail extends Pick<Result, "id" | "conflict" | "settled" | "goods" | "attempt"> {
  proof: Proof;
  vehicle: string;
  job_then: Job | null;
  /** As the driver had it, if the hub knows that. */
  job_seen: Job | null;
  now: PlacedJob | null;
  missing_photos: string[];
}
