export interface ControlRecord {
  id: number;
  key: string;
  schedule: string;
  trip_id: string;
  status: "NEW" | "PROCESSING" | "SUCCESS" | "FAILURE";
  created: string;
  cause: string | null;
  file: string | null;
  queued: string | null;
  delivery: number | null;
  file_state: "delivered" | "waiting" | "refused" | "discarded" | null;
  /** Whether a failure is the trip's own, and not its file's. */
  trip_failed: boolean;
}

export interface Heading {
  schedule: string;
  trip_id: string;
  owning_depot: string;
  /** In the depot's local time. */
  depart: string;
  driver?: string;
  vehicle?: string;
  deleted: boolean;
  /** The partner whose it is. */
  owner: string | null;
}

export interface ListedTrip extends Heading {
  key: string;
  orders: number;
  left_out: number;
  record: ControlRecord | null;
}

export interface Order {
  oms_ref: string;
  stop: number;
  customer: string;
  external_ref: string;
  left_out: string | null;
  owner: string | null;
}

export interface Trip extends Heading {
  /** The flow's. */
  depot: string;
  summary: string;
  version: string;
  orders: Order[];
  /** Oldest first. */
  records: ControlRecord[];
}
