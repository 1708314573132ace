/** The app's addresses. They make the phone's own Back button work, and a reload keep its place. */
import { address } from "../../ui/router";
import { type JobName, keyOf } from "../core/plan";

export const TABS = ["details", "items", "photos", "sign"] as const;
export type Tab = typeof TABS[number];

export const LIST = "#/";
export const OUTBOX = "#/outbox";
export const SIGN_ON = "#/sign-on";

export function jobAddress(job: JobName, tab: Tab = "details"): string {
  return address(["job"], { id: keyOf(job), tab });
}

/** Leaves nothing behind for Back to return to. */
export function swap(to: string): void {
  location.replace(to);
}
