/** The dialogs that change a trip. A PUT replaces the whole, so each sends back what it does not show. */
import type { VNode } from "preact";
import { DialogButton, Field, get, type Listing, path, useLoad } from "../../../ui";
import { IN_A_ROW, submit } from "../shared";
import type { ListedTrip, Order, Trip } from "./types";
import { departure, tripTarget } from "./words";

interface Props {
  flow: string;
  trip: Trip;
}

function orderTarget({ flow, trip }: Props, order: string, trip_id = trip.trip_id): string {
  return tripTarget(flow, { ...trip, trip_id }) + path`/orders/${order}`;
}

export function EditTrip({ flow, trip }: Props): VNode {
  const { driver, vehicle } = trip;
  return (
    <DialogButton text="Edit" look={{ icon: "edit", label: "Edit trip" }} title={`Edit ${trip.trip_id}`} submit="Save"
      action={(values) => submit("PUT", tripTarget(flow, trip), "Saved the trip.", { driver, vehicle, ...values })}>
      <Field label="Departure" name="depart" type="datetime-local" defaultValue={trip.depart} required
        hint="In the depot's local time." />
      <Field label="Depot" name="owning_depot" defaultValue={trip.owning_depot} required />
    </DialogButton>
  );
}

export function DeleteTrip({ flow, trip }: Props): VNode {
  return (
    <DialogButton text="Delete" look={{ icon: "trash" }} title={`Delete ${trip.trip_id}?`} submit="Delete the trip"
      danger action={() => submit("DELETE", tripTarget(flow, trip), "Deleted the trip.")}>
      <p>Its orders go on no trip, and the warehouse is told that it is empty.</p>
    </DialogButton>
  );
}

/** Without `order` it adds one. */
export function EditOrder({ order, ...props }: Props & { order?: Order }): VNode {
  const save = ({ oms_ref = order?.oms_ref ?? "", ...values }: Record<string, string>): Promise<string> =>
    submit("PUT", orderTarget(props, oms_ref), `Saved order ${oms_ref}.`, { ...order, ...values, left_out: undefined });
  return (
    <DialogButton text={order ? "Edit" : "Add order"} look={order ? IN_A_ROW : { small: true, icon: "plus" }}
      title={order ? `Edit order ${order.oms_ref}` : "Add an order"} submit="Save" action={save}>
      {!order && <Field label="Order" name="oms_ref" required hint="One that is on another trip moves here." />}
      <div class="row pair">
        <Field label="Stop" name="stop" inputMode="numeric" defaultValue={String(order?.stop ?? "")} required />
        <Field label="Customer" name="customer" defaultValue={order?.customer} required />
      </div>
      <Field label="Customer's reference" name="external_ref" defaultValue={order?.external_ref} />
    </DialogButton>
  );
}

function OtherTrips({ flow, trip }: Props): VNode {
  const { data } = useLoad<Listing<ListedTrip>>(path`flows/${flow}/trips?schedule=${trip.schedule}&limit=200`);
  const others = data?.items.filter(({ trip_id, deleted }) => !deleted && trip_id !== trip.trip_id);
  const options = others?.map((other) => <option value={other.trip_id}>{departure(other)}</option>);
  return <datalist id="other-trips">{options}</datalist>;
}

export function MoveOrder({ order, ...props }: Props & { order: Order }): VNode {
  const move = async ({ to = "", stop }: Record<string, string>): Promise<string> => {
    // A busy hub would store the move first, and find a mistyped trip only later.
    await get(tripTarget(props.flow, { ...props.trip, trip_id: to }));
    const done = `Moved order ${order.oms_ref} to ${to}.`;
    return submit("PUT", orderTarget(props, order.oms_ref, to), done, { ...order, stop, left_out: undefined });
  };
  return (
    <DialogButton text="Move" look={IN_A_ROW} title={`Move order ${order.oms_ref}`} submit="Move order" action={move}>
      <Field label="To trip" name="to" list="other-trips" required hint={`One of schedule ${props.trip.schedule}.`} />
      <OtherTrips {...props} />
      <Field label="Stop" name="stop" inputMode="numeric" defaultValue={String(order.stop)} required />
    </DialogButton>
  );
}

export function RemoveOrder({ order: { oms_ref }, ...props }: Props & { order: Order }): VNode {
  return (
    <DialogButton text="Remove" look={IN_A_ROW} title={`Take order ${oms_ref} off the trip?`} submit="Remove order"
      danger action={() => submit("DELETE", orderTarget(props, oms_ref), `Removed order ${oms_ref}.`)}>
      <p>It goes on no trip, until a sheet or a person puts it on one.</p>
    </DialogButton>
  );
}
