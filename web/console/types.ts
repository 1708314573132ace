/** The schemas of docs/openapi.yaml. Times are ISO 8601. */
import type { Problem } from "../ui";
import type { Role } from "./session";

export type MessageState = "waiting" | "held" | "hospital" | "done" | "filtered" | "discarded";
export type DeliveryState = "waiting" | "hospital" | "delivered" | "discarded";
export type Counts = Partial<Record<MessageState, number>>;

export interface Overview {
  now: string;
  flows: Flow[];
  alerts: Alert[];
  open_alerts: number;
  groups: Group[];
}

export interface Flow {
  name: string;
  kind: string;
  configured: boolean;
  paused: boolean;
  needs_sequence: boolean;
  last_arrival: string | null;
  oldest_waiting: string | null;
  messages: { waiting: number; held: number; hospital: number };
  deliveries: { waiting: number; hospital: number };
  partners: string[];
  endpoints: Endpoint[];
  traffic: Hour[];
}

export interface Hour {
  hour: string;
  handled: number;
  refused: number;
  delivered: number;
}

export interface Endpoint {
  /** Null for another flow, which is fed with no delivery. */
  id: number | null;
  role: "from" | "to" | "report_to";
  url: string;
  receivers: string | null;
  partner: string | null;
  configured: boolean;
  paused: boolean;
  last_poll: string | null;
  last_success: string | null;
  error: string | null;
  failing_since: string | null;
  retry_at: string | null;
  too_old: number;
}

export interface Alert {
  id: number;
  flow: string;
  kind: string;
  about: string;
  text: string;
  raised: string;
  ended: string | null;
}

export interface Group {
  flow: string;
  code: string;
  detail: string;
  partner: string | null;
  title: string;
  count: number;
  since: string;
  cause: string;
  table: string | null;
  overridable: boolean;
}

export interface ListedCase {
  id: number;
  type: "message" | "delivery";
  flow: string;
  state: MessageState | DeliveryState;
  key: string;
  code: string | null;
  detail: string | null;
  cause: string | null;
  partner: string | null;
  file: string;
  since: string;
  held: number;
  overridable: boolean;
}

export interface Case extends ListedCase {
  problems: Problem[];
  history: { time: string; who: string; action: string }[];
  body: string;
  body_size: number;
  original?: string;
  original_size?: number;
}

export interface Arrival {
  id: number;
  flow: string;
  name: string;
  source: string;
  partner: string | null;
  received: string;
  size: number;
  removed: boolean;
  counts: Counts;
}

export interface Message {
  id: number;
  arrival: number;
  file: string;
  key: string;
  partner: string | null;
  state: MessageState;
  note: string | null;
  changed: string;
  edited: boolean;
  problems: Problem[];
  deliveries?: Delivery[];
  handovers?: { arrival: number; flow: string; name: string }[];
}

export interface Delivery {
  id: number;
  name: string;
  to: string;
  partner: string | null;
  state: DeliveryState;
  attempts: number;
  changed: string;
  note: string | null;
}

export interface FoundArrival extends Omit<Arrival, "counts"> {
  messages: Message[];
  reports: Delivery[];
}

export interface Finding {
  partial: boolean;
  more: boolean;
  next: string | null;
  subjects: { flow: string; key: string; summary: string }[];
  arrivals: FoundArrival[];
}

export interface Preview {
  counts: Counts;
  messages: Message[];
  output_count: number;
  outputs: { name: string; to: string; partner: string | null; body: string; body_size: number }[];
  report: string;
}

export interface Party {
  name: string;
  role: Role;
  partner: string | null;
  flows: string[];
  follows_configuration: boolean;
  created: string;
  disabled: boolean;
}
