import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  ActionButton, address, Badge, Button, Card, type Column, count, Empty, LIVE, Loaded, Notice, Page, type ScreenProps,
  send, Table, useLoad,
} from "../../../ui";
import { to } from "../../links";
import { useSession } from "../../session";
import { IN_A_ROW } from "../shared";
import { AddOrder, DeleteTrip, type DialogProps, EditOrder, EditTrip, MoveOrder, RemoveOrder } from "./edits";
import type { ControlRecord, Order, Trip } from "./types";
import { departure, recordColumns, scheduleAndOwner, TripBadge, tripTarget } from "./words";

function sentenceOf(trip: Trip): string {
  if (trip.deleted) return "It has been deleted.";
  const departs = `Departs ${departure(trip)} from ${trip.owning_depot} with ${count(trip.orders.length, "order")}.`;
  if (trip.owning_depot !== trip.depot) return `${departs} This flow sends only the trips of ${trip.depot}.`;
  const leftOut = trip.orders.filter((order) => order.left_out).length;
  return leftOut ? `${departs} ${count(leftOut, "is", "are")} left out of the warehouse's file.` : departs;
}

type Open = (dialog: (props: DialogProps) => VNode) => void;

function Trouble({ record: { status, cause, file, trip_failed } }: { record: ControlRecord }): VNode | null {
  if (status !== "FAILURE") return null;
  if (!trip_failed) return <Notice tone="bad">The warehouse does not have it as it is now. {cause}</Notice>;
  return (
    <Notice tone="bad">
      It cannot be sent as it is now. {cause}
      {file && " Its last sent version has been queued again, less the orders that it has lost."}
    </Notice>
  );
}

function Orders({ trip, open }: { trip: Trip; open: Open }): VNode {
  const { mayOperate } = useSession();
  const columns: (Column<Order> | false)[] = [
    { title: "Stop", kind: "tight", cell: ({ stop }) => stop },
    { title: "Order", kind: "tight", cell: ({ oms_ref, owner }) => (
      <>
        <a href={to.search(oms_ref)}>{oms_ref}</a>
        {owner && owner !== trip.owner && <small>From {owner}</small>}
      </>
    ) },
    { title: "Customer", cell: ({ customer }) => customer },
    { title: "Reference", cell: ({ external_ref }) => external_ref || "–" },
    trip.owning_depot === trip.depot && { title: "For the warehouse", cell: ({ left_out }) => (left_out
      ? <><Badge tone="warn">Left out</Badge><small>{left_out}</small></>
      : <Badge tone="good">Included</Badge>) },
    mayOperate && { title: "", kind: "actions", cell: (order) => (
      <>
        <Button {...IN_A_ROW} onClick={() => open((props) => <MoveOrder {...props} order={order} />)}>Move</Button>
        <Button {...IN_A_ROW} onClick={() => open((props) => <EditOrder {...props} order={order} />)}>Edit</Button>
        <Button {...IN_A_ROW} onClick={() => open((props) => <RemoveOrder {...props} order={order} />)}>Remove</Button>
      </>
    ) },
  ];
  const add = <Button small icon="plus" onClick={() => open((props) => <AddOrder {...props} />)}>Add order</Button>;
  return (
    <Card flush title="Orders" actions={mayOperate && add}>
      <Table columns={columns} rows={trip.orders} rowKey={({ oms_ref }) => oms_ref}
        empty={<Empty icon="truck" title="It has no orders" />} />
    </Card>
  );
}

export function TripScreen({ params: { flow, ...named } }: ScreenProps<"flow" | "schedule" | "trip_id">): VNode {
  const target = tripTarget(flow, named), load = useLoad<Trip>(target, LIVE), { data } = load;
  const latest = data?.records.at(-1);
  // A dialog has the trip as it was when that opened, and stays open whatever a colleague does to it.
  const [dialog, setDialog] = useState<VNode>();
  const open: Open = (make) => setDialog(data && make({ flow, trip: data, onClose: () => setDialog(undefined) }));
  const resend = (): Promise<string> => send("POST", `${target}/resend`).then(() => "Queued the trip for a new file.");
  const actions = useSession().mayOperate && data && (
    <>
      {!data.deleted && (
        <>
          <Button icon="trash" onClick={() => open((props) => <DeleteTrip {...props} />)}>Delete</Button>
          <Button icon="edit" label="Edit trip" onClick={() => open((props) => <EditTrip {...props} />)}>Edit</Button>
        </>
      )}
      {latest && <ActionButton icon="send" action={resend}>Send again</ActionButton>}
    </>
  );
  return (
    <Page title={named.trip_id} trail={[{ label: "Trips", href: address(["trips", flow]) }]} actions={actions}
      badge={data && <TripBadge trip={data} depot={data.depot} record={latest} />}
      sentence={data && `${scheduleAndOwner(data)}. ${sentenceOf(data)}`}>
      <Loaded load={load}>{(trip) => (
        <>
          {latest && <Trouble record={latest} />}
          {!trip.deleted && <Orders trip={trip} open={open} />}
          <Card flush title="Control records" note="Each change that the warehouse must hear of, newest first.">
            <Table columns={recordColumns(flow)} rows={[...trip.records].reverse()} rowKey={({ id }) => id}
              empty={<Empty icon="send" title="The warehouse has not been sent it" />} />
          </Card>
        </>
      )}</Loaded>
      {dialog}
    </Page>
  );
}
