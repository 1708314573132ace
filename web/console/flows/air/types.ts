import type { ListedCase } from "../../types";

export type HouseState =
  "incomplete" | "stopped" | "waiting" | "sent" | "accepted" | "rejected" | "stored" | "cancelled";

export interface Master {
  master: string;
  state: "blocked" | "waiting" | "ready" | "cancelled";
  summary: string;
  pending: boolean;
  changed: string | null;
  houses: Record<Exclude<HouseState, "waiting"> | "refused", number>;
  origin: string | null;
  destination: string | null;
  flight: string | null;
  pieces: number;
  weight: string | null;
  unit: string | null;
  cases?: ListedCase[];
}

export interface House {
  house: string;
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
  fhl: { name: string; queued: string; text: string } | null;
  reply: { rejected: boolean; time: string; text: string } | null;
}
