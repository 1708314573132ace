/** How trips and control records stand, and where they are. */
import type { VNode } from "preact";
import { address, Badge, type Column, path, Time, type Tone } from "../../../ui";
import type { ControlRecord, Heading } from "./types";

type Named = Pick<Heading, "schedule" | "trip_id">;

export function tripAddress(flow: string, { schedule, trip_id }: Named): string {
  return address(["trips", flow, "trip", schedule, trip_id]);
}

export function tripTarget(flow: string, { schedule, trip_id }: Named): string {
  return path`flows/${flow}/trips/${schedule}/${trip_id}`;
}

/** It is the depot's time, so it is shown as it stands, whatever the reader's zone. */
export function departure({ depart }: Heading): string {
  if (!depart) return "–";
  return new Date(`${depart}Z`).toLocaleString(undefined, {
    weekday: "short", day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit",
    hourCycle: "h23", timeZone: "UTC",
  });
}

function standing({ status, file, delivery_state }: ControlRecord): [Tone, string] {
  if (status === "FAILURE") return ["bad", "Failed"];
  if (status !== "SUCCESS") return ["info", "In the next file"];
  if (!file) return ["plain", "Nothing to send"];
  if (delivery_state === "waiting") return ["info", "Sending"];
  return delivery_state === "hospital" || delivery_state === "discarded" ? ["bad", "Not delivered"] : ["good", "Sent"];
}

export function RecordBadge({ record }: { record: ControlRecord }): VNode {
  const [tone, text] = standing(record);
  return <Badge tone={tone}>{text}</Badge>;
}

/** `record` is the trip's latest. */
export function TripBadge({ trip, depot, record }: {
  trip: Heading; depot?: string; record?: ControlRecord | null;
}): VNode {
  const settled = !record || ["good", "plain"].includes(standing(record)[0]);
  if (settled && trip.deleted) return <Badge>Deleted</Badge>;
  if (settled && trip.owning_depot !== depot) return <Badge>Other depot</Badge>;
  return record ? <RecordBadge record={record} /> : <Badge>Nothing to send</Badge>;
}

export function FileLink({ flow, record }: { flow: string; record: ControlRecord | null }): VNode {
  if (!record?.file) return <span class="soft">{record?.cause ?? "–"}</span>;
  return <a href={address(["trips", flow, "file", record.delivery ?? 0], { name: record.file })}>{record.file}</a>;
}

export function recordColumns(flow: string): Column<ControlRecord>[] {
  return [
    { title: "Status", cell: (record) => <RecordBadge record={record} /> },
    { title: "File or cause", kind: "file", cell: (record) => <FileLink flow={flow} record={record} /> },
    { title: "Changed", kind: "number", cell: ({ created }) => <Time at={created} seconds /> },
  ];
}
