/** Addresses, and the API's codes in plain words. */
import type { VNode } from "preact";
import { address, Badge, type Column, type Mark, path, type Query, Time, when } from "../../../ui";
import type { Call, End, Leg, Line, Moment, Ott, Rule, Standing } from "./types";

export const at = {
  otts: (flow: string, query?: Query): string => address(["ocean", flow], query),
  ott: (flow: string, id: string, query?: Query): string => address(["ocean", flow, "ott", id], query),
  exceptions: (flow: string, query?: Query): string => address(["ocean", flow, "exceptions"], query),
  group: (flow: string, id: string): string => address(["ocean", flow, "exceptions", id]),
  pins: (flow: string): string => address(["ocean", flow, "pins"]),
  box: (flow: string, { container, delta }: Pick<Leg, "container" | "delta">, query?: Query): string =>
    address(["ocean", flow, container ? "containers" : "deltas", container ?? delta ?? ""], query),
};

/** Up to 12 letters and digits, as people type them. */
export function mayBeContainer(text: string): boolean {
  return /^[a-z\d]{1,12}$/i.test(text.replace(/[ -]/g, ""));
}

export function api(flow: string, ...parts: string[]): string {
  return [path`flows/${flow}/ocean`, ...parts.map(encodeURIComponent)].join("/");
}

export const STANDINGS: Record<Standing, Mark> = {
  short: { label: "Short", tone: "warn" },
  over: { label: "Over", tone: "warn" },
  unplanned: { label: "Unplanned", tone: "info" },
  "no-call": { label: "No call", tone: "bad" },
  "as-planned": { label: "As planned", tone: "good" },
  "nothing-loaded": { label: "Nothing loaded", tone: "plain" },
};

export function Standings({ ott }: { ott: Ott }): VNode {
  return <>{ott.short_and_over && <Badge {...STANDINGS.short} />}<Badge {...STANDINGS[ott.standing]} /></>;
}

export const CAUSES: Record<string, string> = {
  "no-origin": "No origin",
  "no-destination": "No destination",
  "no-load": "No load",
  "no-discharge": "No discharge",
  "unscheduled-vessel": "No schedule",
  "bad-pin": "Bad pin",
  "too-many-units": "Too many units",
  sealed: "After the seal",
};

export const RULES: Record<Rule, Mark & { why: string }> = {
  site: { label: "Same site", tone: "good", why: "The vessel called at the site that the move names." },
  pool: { label: "Same pool", tone: "info",
    why: "No call at the move's own site fitted as well, so one at another site of its pool was taken." },
  "omitted-site": { label: "Omitted call", tone: "warn",
    why: "The schedule says that this call was omitted, but it is at the move's site and no other fits." },
  "omitted-pool": { label: "Omitted call in the pool", tone: "warn",
    why: "The schedule says that this call was omitted, but it is in the move's pool and no other fits." },
  pinned: { label: "Pinned", tone: "info", why: "A person chose this call. It stays until the pin is taken out." },
};

export function planned({ approved, suggested }: Line): number | null {
  return approved ?? suggested;
}

export function figure(n: number | null): string {
  return n === null ? "–" : n.toLocaleString();
}

export function day(iso: string | null): string {
  return iso ? new Date(iso).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" }) : "–";
}

/** A move that gave a date alone is on that date for every reader, whatever their zone. */
export function MoveTime({ move }: { move: Moment | null }): VNode {
  return move?.date ? <time dateTime={move.date}>{day(move.date)}</time> : <Time at={move?.time} />;
}

export function stay(call: Call): string {
  const [from, to] = [call.actual_arrival ?? call.arrival, call.actual_departure ?? call.departure];
  return `${when(from)} – ${when(to)}, ${call.omitted ? "omitted" : call.actual_arrival ? "actual" : "planned"}`;
}

export function voyageOf(call: Call, end: End): string | null {
  return end === "origin" ? call.departure_voyage : call.arrival_voyage;
}

/** Tells a container's legs apart. */
export function timeOf({ origin, destination }: Leg): string | undefined {
  return (origin ?? destination)?.time;
}

export function boxColumn(flow: string): Column<Leg> {
  return { title: "Container", kind: "tight", cell: (leg) => (
    <>
      <a href={at.box(flow, leg, { leg: timeOf(leg) })}>{leg.container ?? `Delta ${leg.delta}`}</a>
      <small>{leg.units > 1 && `${figure(leg.units)} × `}{leg.equipment_type} · {leg.operator}</small>
    </>
  ) };
}
