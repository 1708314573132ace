import { address } from "../../../ui";
import type { FlowKind } from "../kinds";
import { startScreens } from "../shared";
import { HouseScreen } from "./house";
import { MasterScreen } from "./master";
import { Masters } from "./masters";

export const air: FlowKind = {
  kind: "air",
  label: "Air",
  icon: "plane",
  screens: [
    ...startScreens("air", Masters),
    { path: "/air/:flow/:master", view: MasterScreen },
    { path: "/air/:flow/:master/:house", view: HouseScreen },
  ],
  addressOf: (flow, key) => (/^\d{3}-\d{8}(_\w+)?$/.test(key) ? address(["air", flow, ...key.split("_")]) : undefined),
};
