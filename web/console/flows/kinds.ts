import type { Section } from "../screens";
import { air } from "./air";
import { trips } from "./trips";

export interface FlowKind extends Section {
  /** As the configuration names it. The section shows only to those who have such a flow. */
  kind: string;
  /** The address of the screen for one of its keys, if there is one. Search links to it. */
  addressOf?: (flow: string, key: string) => string | undefined;
}

export const flowKinds: FlowKind[] = [
  air,
  trips,
];
