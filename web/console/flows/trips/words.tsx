/** How trips and control records stand, and where they are. */
import type { VNode } from "preact";
import { address, Badge, type Column, type Mark, path, Time } from "../../../ui";
import type { ControlRecord, Heading } from "./types";

type Named = Pick<Heading, "schedule" | "trip_id">;

export function tripAddress(flow: string, { schedule, trip_id }: Named): string {
  return address(["trips", flow, "trip", schedule, trip_id]);
}

export function tripTarget(flow: string, { schedule, trip_id }: Named): string {
  return path`flows/${flow}/trips/${schedule}/${trip_id}`;
}

export function scheduleAndOwner({ schedule, owner }: Heading): string {
  return owner ? `Schedule ${schedule}, from ${owner}` : `Schedule ${schedule}`;
}

/** It is the depot's time, so it is shown as it stands, whatever the reader's zone. */
export function departure({ depart }: Heading): string {
  if (!depart) return "–";
  return new Date(`${depart}Z`).toLocaleString(undefined, {
    weekday: "short", day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit",
    hourCycle: "h23", timeZone: "UTC",
  });
}

function standing({ status, file, file_state, trip_failed }: ControlRecord): Mark {
  if (status === "FAILURE") return { tone: "bad", label: trip_failed ? "Failed" : "Not delivered" };
  if (file_state === "waiting") return { tone: "info", label: "Sending" };
  if (status !== "SUCCESS") return { tone: "info", label: "In the next file" };
  return file ? { tone: "good", label: "Sent" } : { tone: "plain", label: "Nothing to send" };
}

/** `record` is the trip's latest. */
export function TripBadge({ trip, depot, record }: {
  trip: Heading; depot?: string; record?: ControlRecord | null;
}): VNode {
  const settled = !record || ["good", "plain"].includes(standing(record).tone);
  if (settled && trip.deleted) return <Badge>Deleted</Badge>;
  if (settled && trip.owning_depot !== depot) return <Badge>Other depot</Badge>;
  return record ? <Badge {...standing(record)} /> : <Badge>Nothing to send</Badge>;
}

export function FileLink({ flow, record }: { flow: string; record: ControlRecord | null }): VNode {
  if (!record?.file) return <span class="soft">{record?.cause ?? "–"}</span>;
  // A file that has gone only to another flow has no delivery to show.
  const href = record.delivery && address(["trips", flow, "file", record.delivery], { name: record.file });
  return <>{href ? <a href={href}>{record.file}</a> : record.file}{record.cause && <small>{record.cause}</small>}</>;
}

export function recordColumns(flow: string): Column<ControlRecord>[] {
  return [
    { title: "Status", cell: (record) => <Badge {...standing(record)} /> },
    { title: "File or cause", kind: "file", cell: (record) => <FileLink flow={flow} record={record} /> },
    { title: "Changed", kind: "number", cell: ({ created }) => <Time at={created} seconds /> },
  ];
}
