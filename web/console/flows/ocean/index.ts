import type { FlowKind } from "../kinds";
import { startScreens } from "../shared";
import { ContainerScreen, DeltaScreen } from "./box";
import { Found } from "./found";
import { Exceptions, GroupScreen, Otts, Pins } from "./lists";
import { OttScreen } from "./ott";
import { at, mayBeContainer } from "./words";
import "./ocean.css";

export const ocean: FlowKind = {
  kind: "ocean",
  label: "Ocean",
  icon: "ship",
  screens: [
    ...startScreens("ocean", Otts),
    { path: "/ocean/:flow/ott/:id", view: OttScreen },
    { path: "/ocean/:flow/containers/:name", view: ContainerScreen },
    { path: "/ocean/:flow/deltas/:name", view: DeltaScreen },
    { path: "/ocean/:flow/exceptions", view: Exceptions },
    { path: "/ocean/:flow/exceptions/:id", view: GroupScreen },
    { path: "/ocean/:flow/pins", view: Pins },
  ],
  addressOf: (flow, key) => (mayBeContainer(key) ? at.box(flow, { container: key, delta: null }) : undefined),
  Found,
};
