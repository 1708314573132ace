/** How masters and houses stand, in words and badges. */
import type { VNode } from "preact";
import { Badge, list, type Tone } from "../../../ui";
import type { House, HouseState, Master } from "./types";

const MASTER_STATES: Record<Master["state"], [Tone, string]> = {
  blocked: ["bad", "Cannot fly"],
  waiting: ["info", "Sending"],
  ready: ["good", "Can fly"],
  cancelled: ["plain", "Cancelled"],
};

const HOUSE_STATES: Record<HouseState, [Tone, string]> = {
  incomplete: ["warn", "Incomplete"],
  stopped: ["bad", "Fits no FHL"],
  waiting: ["info", "To be sent"],
  sent: ["good", "Sent"],
  accepted: ["good", "Received"],
  rejected: ["bad", "Rejected"],
  stored: ["plain", "From an FHL"],
  cancelled: ["plain", "Cancelled"],
};

export function MasterBadge({ master }: { master: Master }): VNode {
  const [tone, text] = MASTER_STATES[master.state];
  return <Badge tone={tone}>{text}</Badge>;
}

export function HouseBadge({ house }: { house: House }): VNode {
  const [tone, text] = HOUSE_STATES[house.state];
  return <Badge tone={tone}>{text}</Badge>;
}

export function houseSentence({ state, lacks, remark, reply }: House): string {
  const said = reply?.text ? `: ${reply.text}` : ".";
  return {
    incomplete: `It lacks ${list(lacks)}.`,
    stopped: remark,
    waiting: "It is complete, and goes once its master is quiet.",
    sent: "The airline has not replied yet.",
    accepted: `The airline received it${said}`,
    rejected: `The airline rejected it${said}`,
    stored: "It came as an FHL, and is not sent on.",
    cancelled: "It no longer counts towards its master.",
  }[state];
}

export function unitName(unit: string | null): string {
  return unit === "L" ? "lb" : "kg";
}

export function weightOf({ weight, unit }: House | Master): string {
  return weight ? `${weight} ${unitName(unit)}` : "–";
}

export function routeOf({ origin, destination }: Master): string {
  return origin ? `${origin} – ${destination}` : "–";
}

/** Less the cancelled ones. */
export function countHouses({ houses }: Master): number {
  return Object.values(houses).reduce((sum, n) => sum + n) - houses.cancelled;
}
