import { address } from "../../../ui";
import type { Alert } from "../../types";
import type { FlowKind } from "../kinds";
import { startScreens } from "../shared";
import { HouseScreen } from "./house";
import { MasterScreen } from "./master";
import { Masters } from "./masters";

function addressOf(flow: string, key: string): string | undefined {
  const subject = /^(?:reply )?(\d{3}-\d{8}(?:_\w+)?)$/.exec(key)?.[1];
  return subject && address(["air", flow, ...subject.split("_")]);
}

export const air: FlowKind = {
  kind: "air",
  label: "Air",
  icon: "plane",
  screens: [
    ...startScreens("air", Masters),
    { path: "/air/:flow/:master", view: MasterScreen },
    { path: "/air/:flow/:master/:house", view: HouseScreen },
  ],
  addressOf,
  addressOfAlert: ({ flow, kind }: Alert) => addressOf(flow, kind),
};
