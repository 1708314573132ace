import type { IconName, Screen } from "../ui";
import { flowKinds } from "./flows/kinds";
import type { Session } from "./session";

/** An entry of the navigation, which leads to the first of its screens. */
export interface Section {
  label: string;
  icon: IconName;
  screens: Screen[];
}

export function sectionsFor(session: Session): Section[] {
  return flowKinds.filter(({ kind }) => session.mayRead && session.flowsOf(kind).length > 0);
}
