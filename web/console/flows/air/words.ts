/** How masters and houses stand, in words and badges. */
import { list, type Mark } from "../../../ui";
import type { House, HouseState, Master } from "./types";

export const MASTER_STATES: Record<Master["state"], Mark> = {
  blocked: { tone: "bad", label: "Cannot fly" },
  waiting: { tone: "info", label: "Sending" },
  ready: { tone: "good", label: "Can fly" },
  cancelled: { tone: "plain", label: "Cancelled" },
};

export const HOUSE_STATES: Record<HouseState, Mark> = {
  incomplete: { tone: "warn", label: "Incomplete" },
  stopped: { tone: "bad", label: "Fits no FHL" },
  waiting: { tone: "info", label: "To be sent" },
  sent: { tone: "good", label: "Sent" },
  accepted: { tone: "good", label: "Received" },
  rejected: { tone: "bad", label: "Rejected" },
  stored: { tone: "plain", label: "From an FHL" },
  cancelled: { tone: "plain", label: "Cancelled" },
};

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
