import type { ListedCase } from "../../types";

export type HouseState = "incomplete" | "stopped" | "held" | "waiting" | "undelivered" | "sent" | "accepted"
  | "rejected" | "stored" | "cancelled";

export interface Fhl {
  name: string;
  queued: string;
  text: string;
  delivery: {
    state: "delivered" | "waiting" | "refused" | "discarded" | "unsent"; id?: number; to?: string; cause?: string;
  };
}

export interface Reply {
  rejected: boolean;
  time: string;
  text: string;
  partner: string | null;
}

export interface Receiver {
  partner: string;
  role: "receiver" | "copy" | "former";
  fhl: Fhl | null;
  reply: Reply | null;
}

export interface Master {
  master: string;
  state: "blocked" | "waiting" | "ready" | "cancelled";
  summary: string;
  pending: boolean;
  changed: string | null;
  houses: Record<HouseState | "refused", number>;
  origin: string | null;
  destination: string | null;
  flight: string | null;
  pieces: number;
  weight: string | null;
  unit: string | null;
  routes: string[];
  route_chosen: boolean;
  waits_for: string | null;
  rejection: { time: string; reasons: string[] } | null;
  cases?: ListedCase[];
}

export interface House {
  house: string;
  owner: string | null;
  state: HouseState;
  received: string;
  lacks: string[];
  remark: string;
  tracking_ids: string[];
  goods: string | null;
  pieces: string | null;
  weight: string | null;
  unit: string | null;
  shipper: string | null;
  consignee: string | null;
  fhl: Fhl | null;
  reply: Reply | null;
  amended: boolean;
  reused: boolean;
  no_receiver: boolean;
}

export type EarlierFhl = Fhl & { reply: Reply | null };

export interface HouseInFull extends House {
  also_on: string[];
  receivers: Receiver[];
  earlier_fhls: EarlierFhl[];
}
