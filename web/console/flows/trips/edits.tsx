/** The dialogs that change a trip. Each saves on condition that the trip is as its user last saw it. */
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { ApiError, count, Field, FormDialog, get, type Listing, path, useLoad } from "../../../ui";
import { submit } from "../shared";
import type { ListedTrip, Order, Trip } from "./types";
import { departure, tripTarget } from "./words";

export interface DialogProps {
  flow: string;
  /** As it was when the dialog opened. */
  trip: Trip;
  onClose: () => void;
}

type OrderProps = DialogProps & { order: Order };
type Values = Record<string, string>;
type Save = (seen: Trip, headers: Values) => Promise<string>;

const SAVE_AGAIN = "If you save again, only the fields that you have changed are saved.";

function orderTarget({ flow, trip }: DialogProps, order: string, trip_id = trip.trip_id): string {
  return tripTarget(flow, { ...trip, trip_id }) + path`/orders/${order}`;
}

function isUnmet(error: unknown): error is ApiError {
  return error instanceof ApiError && error.status === 412;
}

/** Those that the user has changed, so that saving undoes nothing of a colleague's in the others. */
function changed(values: Values, opened: object): Values {
  const before = new Map(Object.entries(opened).map(([name, value]) => [name, String(value)]));
  return Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== before.get(name)));
}

function summary(trip: Trip, order?: Order): string {
  if (order) {
    return `The order now has stop ${order.stop}, customer ${order.customer} and reference “${order.external_ref}”.`;
  }
  const orders = count(trip.orders.length, "order");
  return `It now departs ${departure(trip)} from ${trip.owning_depot} with ${orders}.`;
}

/** After a colleague's change a save is refused once, so that a person decides; or for good, if its subject is gone. */
function useSave(
  { flow, trip, order }: DialogProps & { order?: Order }, advice = "To go ahead, press the button again.",
): (save: Save) => Promise<string> {
  const seen = useRef(trip);
  return (save) => save(seen.current, { "If-Match": `"${seen.current.version}"` }).catch(async (error: unknown) => {
    if (!isUnmet(error)) throw error;
    const now = await get<Trip>(tripTarget(flow, trip));
    const same = now.orders.find(({ oms_ref }) => oms_ref === order?.oms_ref);
    if (now.deleted) throw new Error(`Someone else has deleted the trip ${trip.trip_id} meanwhile.`);
    if (order && !same) throw new Error(`Someone else has moved or removed the order ${order.oms_ref} meanwhile.`);
    seen.current = now;
    throw new Error(`Someone else has changed the trip meanwhile. ${summary(now, same)} ${advice}`);
  });
}

export function EditTrip(props: DialogProps): VNode {
  const { flow, trip, onClose } = props, save = useSave(props, SAVE_AGAIN);
  const action = (values: Values): Promise<string> => save(({ depart, owning_depot, driver, vehicle }, headers) => {
    const heading = { depart, owning_depot, driver, vehicle, ...changed(values, trip) };
    return submit("PUT", tripTarget(flow, trip), "Saved the trip.", heading, headers);
  });
  return (
    <FormDialog title={`Edit ${trip.trip_id}`} submit="Save" action={action} onClose={onClose}>
      <Field label="Departure" name="depart" type="datetime-local" defaultValue={trip.depart} required
        hint="In the depot's local time." />
      <Field label="Depot" name="owning_depot" defaultValue={trip.owning_depot} required />
    </FormDialog>
  );
}

export function DeleteTrip(props: DialogProps): VNode {
  const { flow, trip, onClose } = props, save = useSave(props);
  const action = (): Promise<string> =>
    save((_, headers) => submit("DELETE", tripTarget(flow, trip), "Deleted the trip.", undefined, headers));
  return (
    <FormDialog title={`Delete ${trip.trip_id}?`} submit="Delete the trip" danger action={action} onClose={onClose}>
      <p>Its orders go on no trip, and the warehouse is told that it is empty. Only changed data brings it back.</p>
    </FormDialog>
  );
}

function OrderFields({ order }: { order?: Order }): VNode {
  return (
    <>
      <div class="row pair">
        <Field label="Stop" name="stop" inputMode="numeric" defaultValue={String(order?.stop ?? "")} required />
        <Field label="Customer" name="customer" defaultValue={order?.customer} required />
      </div>
      <Field label="Customer's reference" name="external_ref" defaultValue={order?.external_ref} />
    </>
  );
}

export function EditOrder(props: OrderProps): VNode {
  const { order, onClose } = props, save = useSave(props, SAVE_AGAIN), done = `Saved order ${order.oms_ref}.`;
  const action = (values: Values): Promise<string> =>
    save((_, headers) => submit("PUT", orderTarget(props, order.oms_ref), done, changed(values, order), headers));
  return (
    <FormDialog title={`Edit order ${order.oms_ref}`} submit="Save" action={action} onClose={onClose}>
      <OrderFields order={order} />
    </FormDialog>
  );
}

/** It asks before it takes an order that is on a trip already. */
export function AddOrder(props: DialogProps): VNode {
  const [taken, setTaken] = useState<string>();
  const isHere = (oms_ref: string): boolean => props.trip.orders.some((order) => order.oms_ref === oms_ref);
  const action = ({ oms_ref = "", external_ref, ...values }: Values): Promise<string> => {
    const order = { ...values, external_ref: external_ref || undefined };
    const headers: Values = taken === oms_ref ? {} : { "If-None-Match": "*" };
    return submit("PUT", orderTarget(props, oms_ref), `Saved order ${oms_ref}.`, order, headers).catch((error) => {
      if (!isUnmet(error)) throw error;
      setTaken(oms_ref);
      const question = isHere(oms_ref) ? "Change it to what you have typed?" : "Move it to this trip?";
      throw new Error(`${error.message} ${question} It keeps its other details.`);
    });
  };
  const consent = taken && (isHere(taken) ? "Change it" : "Put it here");
  return (
    <FormDialog title="Add an order" submit={consent ?? "Save"} action={action} onClose={props.onClose}>
      <Field label="Order" name="oms_ref" required onInput={() => setTaken(undefined)} />
      <OrderFields />
    </FormDialog>
  );
}

function OtherTrips({ flow, trip }: DialogProps): VNode {
  const { data } = useLoad<Listing<ListedTrip>>(path`flows/${flow}/trips?schedule=${trip.schedule}&limit=200`);
  const others = data?.items.filter(({ trip_id, deleted }) => !deleted && trip_id !== trip.trip_id);
  const options = others?.map((other) => <option value={other.trip_id}>{departure(other)}</option>);
  return <datalist id="other-trips">{options}</datalist>;
}

export function MoveOrder(props: OrderProps): VNode {
  const { flow, trip, order, onClose } = props, save = useSave(props);
  const move = async ({ to = "", stop }: Values): Promise<string> => {
    // A busy hub would store the move first, and find a mistyped trip only later.
    await get(tripTarget(flow, { ...trip, trip_id: to }));
    const done = `Moved order ${order.oms_ref} to ${to}.`;
    return save((_, headers) => submit("PUT", orderTarget(props, order.oms_ref, to), done, { stop }, headers));
  };
  return (
    <FormDialog title={`Move order ${order.oms_ref}`} submit="Move order" action={move} onClose={onClose}>
      <Field label="To trip" name="to" list="other-trips" required hint={`One of schedule ${trip.schedule}.`} />
      <OtherTrips {...props} />
      <Field label="Stop" name="stop" inputMode="numeric" defaultValue={String(order.stop)} required />
    </FormDialog>
  );
}

export function RemoveOrder(props: OrderProps): VNode {
  const { order: { oms_ref }, onClose } = props, save = useSave(props);
  const action = (): Promise<string> => save((_, headers) =>
    submit("DELETE", orderTarget(props, oms_ref), `Removed order ${oms_ref}.`, undefined, headers));
  return (
    <FormDialog title={`Take order ${oms_ref} off the trip?`} submit="Remove order" danger action={action}
      onClose={onClose}>
      <p>It goes on no trip, until a person puts it on one or a sheet changes it.</p>
    </FormDialog>
  );
}
