export type Status = "P" | "I" | "C" | "X";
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
  outcome: "C" | "X";
  received: string;
  conflict: string | null;
  settled: string | null;
}

export interface LoadInDetail {
  id: string;
  version: string;
  load: Plan;
  locks: Lock[];
  phone_has_latest: boolean;
  last_contact: string | null;
  /** Oldest first. */
  results: Result[];
}

export interface Day {
  loads: number;
  jobs: Record<Status, number>;
  unassigned: number;
  behind: number;
  left_open: number;
  conflicts: number;
}

/** `load` is empty if the job was removed. */
export interface PlacedJob {
  job: Job;
  status: Status;
  load: string;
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

export interface ResultInDetail extends Pick<Result, "id" | "conflict" | "settled"> {
  proof: Proof;
  vehicle: string;
  job_then: Job | null;
  now: PlacedJob | null;
  missing_photos: string[];
}
