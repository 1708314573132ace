/** The addresses that several screens link to. */
import { address, type Link } from "../ui";
import type { DeliveryState, Group, MessageState } from "./types";

export type GroupKey = Pick<Group, "flow" | "code" | "detail">;

export const to = {
  flow: (flow: string): string => address(["flows", flow]),
  arrivals: (flow: string): string => address(["flows", flow, "arrivals"]),
  messages: (flow: string, state: MessageState): string => address(["flows", flow, "messages"], { state }),
  deliveries: (flow: string, state: DeliveryState): string => address(["flows", flow, "deliveries"], { state }),
  arrival: (id: number, state?: MessageState): string => address(["arrivals", id], { state }),
  message: (id: number): string => address(["messages", id]),
  hospital: (flow?: string): string => address(["hospital"], { flow }),
  group: ({ flow, code, detail }: GroupKey): string => address(["hospital", "group"], { flow, code, detail }),
  case: (id: number): string => address(["cases", id]),
  search: (q: string): string => address(["search"], { q }),
};

export function trailTo(flow?: string): Link[] {
  return [{ label: "Flows", href: "#/flows" }, ...(flow ? [{ label: flow, href: to.arrivals(flow) }] : [])];
}
