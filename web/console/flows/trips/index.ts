import type { FlowKind } from "../kinds";
import { startScreens } from "../shared";
import { Records, TripFile, Trips } from "./lists";
import { TripScreen } from "./trip";
import { tripAddress } from "./words";

/** A key escapes only a slash and a percent sign. */
function addressOf(flow: string, key: string): string | undefined {
  const [schedule, trip_id] = key.split("/").map((part) => part.replace(/%2F|%25/gi, decodeURIComponent));
  return schedule && trip_id ? tripAddress(flow, { schedule, trip_id }) : undefined;
}

export const trips: FlowKind = {
  kind: "trips",
  label: "Trips",
  icon: "truck",
  screens: [
    ...startScreens("trips", Trips),
    { path: "/trips/:flow/records", view: Records },
    { path: "/trips/:flow/file/:delivery", view: TripFile },
    { path: "/trips/:flow/trip/:schedule/:trip_id", view: TripScreen },
  ],
  addressOf,
};
