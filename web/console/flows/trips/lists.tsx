/** A flow's trips, its control records, and one of its files. */
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import {
  address, type ApiError, Card, type Column, count, DialogButton, Download, Empty, type Listing, LIVE, Loaded, Page,
  PagedTable, path, request, type ScreenProps, send, Tabs, Time, useLoad, usePaged, withQuery,
} from "../../../ui";
import { useSession } from "../../session";
import { Filter, FlowChoice } from "../shared";
import type { ControlRecord, ListedTrip } from "./types";
import { departure, FileLink, recordColumns, scheduleAndOwner, tripAddress, TripBadge } from "./words";

function HowMany({ trips: { items, next }, href }: { trips: Listing<unknown>; href: string }): VNode {
  return <a href={href}>{next && "More than "}{count(items.length, "trip")}</a>;
}

function Headline({ flow }: { flow: string }): VNode {
  const latest = (status: string): Listing<ControlRecord> | undefined =>
    useLoad<Listing<ControlRecord>>(path`flows/${flow}/trips/records?status=${status}&limit=20`, LIVE).data;
  const done = latest("SUCCESS"), waiting = latest("NEW"), sending = latest("PROCESSING");
  const refused = latest("FAILURE")?.items.some(({ file_state }) => file_state === "refused");
  const failed = useLoad<Listing<ListedTrip>>(path`flows/${flow}/trips?failed=true&limit=20`, LIVE).data;
  if (!done || !waiting || !sending || !failed) return <>&nbsp;</>;

  const records = (status: string): string => address(["trips", flow, "records"], { status });
  const last = done.items.find(({ file }) => file);
  return (
    <>
      {failed.items.length > 0 && (
        <><HowMany trips={failed} href={address(["trips", flow], { failed: true })} /> cannot be sent. </>
      )}
      {waiting.items.length + sending.items.length === 0 && "No change waits for a file. "}
      {waiting.items.length > 0 && (
        <>
          <HowMany trips={waiting} href={records("NEW")} /> will be in the next file.{" "}
        </>
      )}
      {sending.items.length > 0 && (
        <>
          The file for <HowMany trips={sending} href={records("PROCESSING")} /> has yet to be delivered.{" "}
        </>
      )}
      {refused && <><a href={records("FAILURE")}>A file was refused</a>, and holds all later ones. </>}
      {last && <>The last delivered file was made at <Time at={last.queued} />.</>}
    </>
  );
}

function Frame({ flow, tab, children }: { flow: string; tab: string; children: ComponentChildren }): VNode {
  const resend = async (): Promise<string> =>
    `Queued ${count((await send<{ count: number }>("POST", path`flows/${flow}/trips/resend`)).count, "trip")}.`;
  const actions = (
    <>
      <FlowChoice kind="trips" flow={flow} />
      {useSession().mayOperate && (
        <DialogButton text="Send all again" look={{ icon: "send" }} title="Send all trips again?" submit="Send again"
          action={resend}>
          <p>One new file gives the warehouse every trip whose departure is still to come, as it is now.</p>
        </DialogButton>
      )}
    </>
  );
  const tabs = [
    { label: "Trips", href: address(["trips", flow]) },
    { label: "Control records", href: address(["trips", flow, "records"]) },
  ];
  return (
    <Page title="Trips" sentence={<Headline flow={flow} />} actions={actions}>
      <Tabs tabs={tabs.map((one) => ({ ...one, current: one.label === tab }))} />
      <Card flush>{children}</Card>
    </Page>
  );
}

export function Trips({ params: { flow }, query }: ScreenProps<"flow">): VNode {
  const filter = { id: query.get("id"), day: query.get("day"), failed: query.get("failed") };
  const filtered = Object.values(filter).some(Boolean);
  const paged = usePaged<ListedTrip>(withQuery(path`flows/${flow}/trips`, filter), LIVE);
  const depot = (paged.data as { depot?: string } | undefined)?.depot;
  const columns: Column<ListedTrip>[] = [
    { title: "Trip", kind: "tight", cell: (trip) => (
      <><a href={tripAddress(flow, trip)}>{trip.trip_id}</a><small>{scheduleAndOwner(trip)}</small></>) },
    { title: "Departs", kind: "tight", cell: (trip) => <>{departure(trip)}<small>{trip.owning_depot}</small></> },
    { title: "Orders", kind: "tight", cell: ({ orders, left_out, owning_depot }) => (
      <>{orders}{left_out > 0 && owning_depot === depot && <small>{left_out} left out</small>}</>) },
    { title: "Status", cell: (trip) => <TripBadge trip={trip} depot={depot} record={trip.record} /> },
    { title: "File or cause", kind: "file", cell: ({ record }) => <FileLink flow={flow} record={record} /> },
  ];
  const pills = [
    { label: "All", href: address(["trips", flow]), current: !filtered },
    { label: "Failed", href: address(["trips", flow], { failed: true }), current: !!filter.failed },
  ];
  const empty = filtered
    ? <Empty icon="search" title="No such trips"><a href={address(["trips", flow])}>Show all trips.</a></Empty>
    : <Empty icon="truck" title="No trips yet">They appear here as sheets arrive, or through the API.</Empty>;
  return (
    <Frame flow={flow} tab="Trips">
      <div class="toolbar row">
        <div class="grow"><Tabs pills tabs={pills} /></div>
        <Filter label="Day" type="date" value={filter.day} addressOf={(day) => address(["trips", flow], { day })} />
        <Filter label="Trip id" value={filter.id} addressOf={(id) => address(["trips", flow], { id })} />
      </div>
      <PagedTable paged={paged} columns={columns} rowKey={({ key }) => key} empty={empty} />
    </Frame>
  );
}

const STATUSES = { All: null, Waiting: "NEW", Sending: "PROCESSING", Done: "SUCCESS", Failed: "FAILURE" };

export function Records({ params: { flow }, query }: ScreenProps<"flow">): VNode {
  const chosen = query.get("status");
  const paged = usePaged<ControlRecord>(withQuery(path`flows/${flow}/trips/records`, { status: chosen }), LIVE);
  const pills = Object.entries(STATUSES).map(([label, status]) =>
    ({ label, href: address(["trips", flow, "records"], { status }), current: status === chosen }));
  const trip: Column<ControlRecord> =
    { title: "Trip", kind: "tight", cell: (record) => <a href={tripAddress(flow, record)}>{record.trip_id}</a> };
  return (
    <Frame flow={flow} tab="Control records">
      <div class="toolbar"><Tabs pills tabs={pills} /></div>
      <PagedTable paged={paged} columns={[trip, ...recordColumns(flow)]} rowKey={({ id }) => id}
        empty={<Empty title="No such records">Each change that the warehouse must hear of makes one.</Empty>} />
    </Frame>
  );
}

export function TripFile({ params: { flow, delivery }, query }: ScreenProps<"flow" | "delivery">): VNode {
  const target = path`deliveries/${delivery}/body`;
  const [state, setState] = useState<{ data?: string; error?: ApiError }>({});
  const reload = (): void => void request(target).then((response) => response.text())
    .then((data) => setState({ data }), (error: ApiError) => setState({ error }));
  useEffect(reload, [target]);
  const trail = [
    { label: "Trips", href: address(["trips", flow]) },
    { label: "Control records", href: address(["trips", flow, "records"]) },
  ];
  return (
    <Page title={query.get("name") ?? "File"} trail={trail} sentence="Exactly as it was made for the warehouse."
      actions={<Download from={target} />}>
      <Card><Loaded load={{ ...state, reload }}>{(text) => <pre tabIndex={0}>{text}</pre>}</Loaded></Card>
    </Page>
  );
}
