import type { FunctionComponent } from "preact";
import type { Section } from "../screens";
import type { Me } from "../session";
import type { Alert } from "../types";
import { air } from "./air";
import { epod } from "./epod";
import { ocean } from "./ocean";
import { trips } from "./trips";

export interface FlowKind extends Section {
  /** As the configuration names it. The section shows only to those who have such a flow. */
  kind: string;
  /** The address of the screen for one of its keys, if there is one. Search links to it. */
  addressOf?: (flow: string, key: string) => string | undefined;
  /** The same for an alert that it raised. */
  addressOfAlert?: (alert: Alert) => string | undefined;
  /** What it has to add to a search, if anything, as a list of the class `found`. */
  Found?: FunctionComponent<{ flow: string; q: string }>;
}

export const flowKinds: FlowKind[] = [
  air,
  trips,
  epod,
  ocean,
];

export function kindOf({ flows }: Me, flow: string): FlowKind | undefined {
  return flowKinds.find(({ kind }) => kind === flows.find(({ name }) => name === flow)?.kind);
}
