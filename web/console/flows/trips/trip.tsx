import type { VNode } from "preact";
import {
  ActionButton, address, Badge, Card, type Column, count, Empty, LIVE, Loaded, Notice, Page, type ScreenProps, send,
  Table, useLoad,
} from "../../../ui";
import { to } from "../../links";
import { useSession } from "../../session";
import { DeleteTrip, EditOrder, EditTrip, MoveOrder, RemoveOrder } from "./edits";
import type { Order, Trip } from "./types";
import { departure, recordColumns, TripBadge, tripTarget } from "./words";

function sentenceOf(trip: Trip): string {
  if (trip.deleted) return "It has been deleted.";
  const departs = `Departs ${departure(trip)} from ${trip.owning_depot} with ${count(trip.orders.length, "order")}.`;
  if (trip.owning_depot !== trip.depot) return `${departs} This flow sends only the trips of ${trip.depot}.`;
  const leftOut = trip.orders.filter((order) => order.left_out).length;
  return leftOut ? `${departs} ${count(leftOut, "is", "are")} left out of the warehouse's file.` : departs;
}

function Orders({ flow, trip }: { flow: string; trip: Trip }): VNode {
  const { mayOperate } = useSession(), props = { flow, trip };
  const columns: (Column<Order> | false)[] = [
    { title: "Stop", kind: "tight", cell: ({ stop }) => stop },
    { title: "Order", kind: "tight", cell: ({ oms_ref }) => (
      <a href={to.search(oms_ref)}>{oms_ref}</a>) },
    { title: "Customer", cell: ({ customer }) => customer },
    { title: "Reference", cell: ({ external_ref }) => external_ref || "–" },
    trip.owning_depot === trip.depot && { title: "For the warehouse", cell: ({ left_out }) => (left_out
      ? <><Badge tone="warn">Left out</Badge><small>{left_out}</small></>
      : <Badge tone="good">Included</Badge>) },
    mayOperate && { title: "", kind: "actions", cell: (order) => (
      <>
        <MoveOrder {...props} order={order} /><EditOrder {...props} order={order} />
        <RemoveOrder {...props} order={order} />
      </>
    ) },
  ];
  return (
    <Card flush title="Orders" actions={mayOperate && <EditOrder {...props} />}>
      <Table columns={columns} rows={trip.orders} rowKey={({ oms_ref }) => oms_ref}
        empty={<Empty icon="truck" title="It has no orders" />} />
    </Card>
  );
}

export function TripScreen({ params: { flow, ...named } }: ScreenProps<"flow" | "schedule" | "trip_id">): VNode {
  const target = tripTarget(flow, named), load = useLoad<Trip>(target, LIVE), { data } = load;
  const latest = data?.records.at(-1);
  const resend = (): Promise<string> => send("POST", `${target}/resend`).then(() => "Queued the trip for a new file.");
  const actions = useSession().mayOperate && data && (
    <>
      {!data.deleted && <><DeleteTrip flow={flow} trip={data} /><EditTrip flow={flow} trip={data} /></>}
      {latest && <ActionButton icon="send" action={resend}>Send again</ActionButton>}
    </>
  );
  return (
    <Page title={named.trip_id} trail={[{ label: "Trips", href: address(["trips", flow]) }]} actions={actions}
      badge={data && <TripBadge trip={data} depot={data.depot} record={latest} />} sentence={data && sentenceOf(data)}>
      <Loaded load={load}>{(trip) => (
        <>
          {latest?.status === "FAILURE" && <Notice tone="bad">It cannot be sent as it is now. {latest.cause}</Notice>}
          {!trip.deleted && <Orders flow={flow} trip={trip} />}
          <Card flush title="Control records" note="Each change that the warehouse must hear of, newest first.">
            <Table columns={recordColumns(flow)} rows={[...trip.records].reverse()} rowKey={({ id }) => id}
              empty={<Empty icon="send" title="The warehouse has not been sent it" />} />
          </Card>
        </>
      )}</Loaded>
    </Page>
  );
}
