/** How masters and houses stand, in words and badges. */
import { list, type Mark } from "../../../ui";
import type { Fhl, House, HouseState, Master, Receiver, Reply } from "./types";

export const MASTER_STATES: Record<Master["state"], Mark> = {
  blocked: { tone: "bad", label: "Cannot fly" },
  waiting: { tone: "info", label: "Sending" },
  ready: { tone: "good", label: "Can fly" },
  cancelled: { tone: "plain", label: "Cancelled" },
};

const HOUSE_STATES: Record<HouseState, Mark> = {
  incomplete: { tone: "warn", label: "Incomplete" },
  stopped: { tone: "bad", label: "Fits no FHL" },
  held: { tone: "warn", label: "Held" },
  waiting: { tone: "info", label: "To be sent" },
  undelivered: { tone: "bad", label: "Not delivered" },
  sent: { tone: "good", label: "Sent" },
  accepted: { tone: "good", label: "Received" },
  rejected: { tone: "bad", label: "Rejected" },
  stored: { tone: "plain", label: "From an FHL" },
  cancelled: { tone: "plain", label: "Cancelled" },
};

export const DELIVERY_STATES: Record<Fhl["delivery"]["state"], Mark> = {
  delivered: { tone: "good", label: "Delivered" },
  waiting: { tone: "info", label: "Waiting" },
  refused: { tone: "bad", label: "Refused" },
  discarded: { tone: "bad", label: "Discarded" },
  unsent: { tone: "bad", label: "Not sent" },
};

export const RECEIVER_ROLES: Record<Receiver["role"], string> = {
  receiver: "Takes it",
  copy: "Gets a copy",
  former: "No longer gets it, and was not told so",
};

export function houseMark({ state, no_receiver }: House): Mark {
  return state === "undelivered" && no_receiver ? { tone: "bad", label: "No receiver" } : HOUSE_STATES[state];
}

export function houseSentence({ state, lacks, remark, reply, fhl, no_receiver }: House): string {
  const said = reply?.text ? `: ${reply.text}` : ".";
  const delivery = fhl?.delivery, replier = reply?.partner ? `Partner ${reply.partner}` : "The airline";
  return {
    incomplete: `It lacks ${list(lacks)}.`,
    stopped: remark,
    held: `Its ${fhl ? "new " : ""}FHL waits for its master.`,
    waiting: delivery?.state === "waiting" ? `Its FHL has yet to reach ${delivery.to}.`
      : "It is complete, and goes once its master is quiet.",
    undelivered: no_receiver ? "No partner takes its FHL, so no airline has it."
      : delivery?.state === "refused" ? `Its FHL was refused by ${delivery.to}, and is in the hospital.`
      : delivery?.state === "unsent" ? "The flow had no destination for its FHL. Once it has one, send its master."
      : "Its FHL was discarded. Send its master again.",
    sent: "The airline has not replied yet.",
    accepted: `${replier} received it${said}`,
    rejected: `${replier} rejected it${said}`,
    stored: "It came as an FHL, and is not sent on.",
    cancelled: "It no longer counts towards its master.",
  }[state];
}

export function replyMark({ rejected }: Reply): Mark {
  return HOUSE_STATES[rejected ? "rejected" : "accepted"];
}

export function unitName(unit: string | null): string {
  return unit === "L" ? "lb" : "kg";
}

export function weightOf({ weight, unit }: House | Master): string {
  return weight ? `${weight} ${unitName(unit)}` : "–";
}

/** From the two airports in one, as in FRAJFK. */
export function routeName(route: string): string {
  return `${route.slice(0, 3)} – ${route.slice(3)}`;
}

export function routeOf({ origin, destination }: Master): string {
  return origin ? `${origin} – ${destination}` : "–";
}

/** Less the cancelled ones. */
export function countHouses({ houses }: Master): number {
  return Object.values(houses).reduce((sum, n) => sum + n) - houses.cancelled;
}
