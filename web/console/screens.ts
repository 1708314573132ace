import type { IconName, Screen } from "../ui";
import { Admin } from "./admin/admin";
import { flowKinds } from "./flows/kinds";
import { CaseScreen } from "./hospital/case";
import { GroupScreen, Hospital } from "./hospital/groups";
import { ArrivalScreen } from "./lines/arrival";
import { FlowScreen } from "./lines/flow";
import { Flows } from "./lines/flow-table";
import { DriverHome, PartnerHome } from "./partner/home";
import { Search } from "./search/search";
import { MessageScreen } from "./search/timeline";
import type { Session } from "./session";
import { Alerts } from "./today/alerts";
import { Today } from "./today/today";

/** An entry of the navigation, which leads to the first of its screens. */
export interface Section {
  label: string;
  icon: IconName;
  screens: Screen[];
}

const arrival: Screen = { path: "/arrivals/:id", view: ArrivalScreen };

const common: Section[] = [
  { label: "Today", icon: "today", screens: [{ path: "/", view: Today }, { path: "/alerts", view: Alerts }] },
  { label: "Search", icon: "search", screens: [{ path: "/search", view: Search }] },
  { label: "Hospital", icon: "hospital", screens: [
    { path: "/hospital", view: Hospital },
    { path: "/hospital/group", view: GroupScreen },
    { path: "/cases/:id", view: CaseScreen },
  ] },
  { label: "Flows", icon: "flows", screens: [
    { path: "/flows", view: Flows },
    { path: "/flows/:flow", view: FlowScreen },
    { path: "/flows/:flow/:tab", view: FlowScreen },
    { path: "/messages/:id", view: MessageScreen },
    arrival,
  ] },
];

const admin: Section = {
  label: "Admin", icon: "admin", screens: [{ path: "/admin", view: Admin }, { path: "/admin/:tab", view: Admin }],
};

const partner: Section = { label: "Files", icon: "file", screens: [{ path: "/", view: PartnerHome }, arrival] };
const driver: Section = { label: "Loads", icon: "truck", screens: [{ path: "/", view: DriverHome }] };

export function sectionsFor({ role, flowsOf }: Session): Section[] {
  if (role === "partner") return [partner];
  if (role === "driver") return [driver];
  return [...common, ...flowKinds.filter(({ kind }) => flowsOf(kind).length > 0), admin];
}
