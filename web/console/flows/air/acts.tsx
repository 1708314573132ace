/** What an operator can do to a house or a master. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ActionButton, DialogButton, Field, type Look, path, Select } from "../../../ui";
import { submit } from "../shared";
import type { House, Master } from "./types";
import { routeName, unitName } from "./words";

interface OfHouse {
  flow: string;
  master: string;
  house: string;
}

function target({ flow, master, house }: OfHouse, act: string): string {
  return path`flows/${flow}/masters/${master}/houses/${house}/${act}`;
}

export function EnterGoods({ look, goods, ...of }: OfHouse & { goods: House; look?: Look }): VNode {
  const [unit, setUnit] = useState<string>();
  const shown = unit ?? unitName(goods.unit);
  const save = (figures: Record<string, string>): Promise<string> => submit("PUT", target(of, "goods"),
    `Saved the pieces and weight of ${of.house}.`, { ...figures, unit: shown === "lb" ? "L" : "K" });
  return (
    <DialogButton text={`${goods.pieces ? "Change" : "Enter"} pieces and weight`} look={look}
      title={`Pieces and weight of ${of.house}`} submit="Save" action={save}>
      <div class="row pair">
        <Field label="Pieces" name="pieces" inputMode="numeric" defaultValue={goods.pieces ?? ""} required />
        <Field label={`Weight in ${shown}`} name="weight" inputMode="decimal" defaultValue={goods.weight ?? ""}
          required />
        <Select label="Unit" options={["kg", "lb"]} value={shown} onChange={setUnit} />
      </div>
      <p class="soft">
        The master's totals change, so each of its complete houses gets a new FHL. A file that only repeats
        its earlier figures leaves these alone.
      </p>
    </DialogButton>
  );
}

/** `queued` says whether the house has had an FHL, or may have. */
export function Cancel({ text = "Cancel house", look, queued, ...of }: OfHouse & {
  text?: string; look?: Look; queued: boolean;
}): VNode {
  return (
    <DialogButton text={text} look={look} title={`Cancel house ${of.house} on ${of.master}?`} submit="Cancel the house"
      danger action={() => submit("POST", target(of, "cancel"), `Cancelled ${of.house}.`)}>
      <p>It leaves the master's totals, and gets no more FHLs until an operator restores it.</p>
      {queued && <p><strong>Tell the airline yourself</strong> if it has this house. No FHL can withdraw one.</p>}
    </DialogButton>
  );
}

export function Restore(of: OfHouse): VNode {
  const restore = (): Promise<string> => submit("POST", target(of, "restore"), `Restored ${of.house}.`);
  return <ActionButton icon="retry" action={restore}>Restore</ActionButton>;
}

export function Keep({ text, ...of }: OfHouse & { text: string }): VNode {
  const keep = (): Promise<string> => submit("POST", target(of, "keep"), `Kept ${of.house} as it is.`);
  return <ActionButton small action={keep}>{text}</ActionButton>;
}

/** Without a `house` it is the master's own. */
export function ClearRejection({ flow, master, house, look }: Omit<OfHouse, "house"> & {
  house?: string; look?: Look;
}): VNode {
  const address = house ? target({ flow, master, house }, "clear") : path`flows/${flow}/masters/${master}/clear`;
  return (
    <DialogButton text="Clear rejection" look={look} title={`Clear the rejection of ${house ?? master}?`}
      submit="Clear it" action={() => submit("POST", address, "Cleared the rejection.")}>
      <p>Do this once you have settled it with the airline. It no longer blocks the master, and nothing is sent.</p>
    </DialogButton>
  );
}

export function ChooseRoute({ flow, master: { master, origin, destination, routes } }: {
  flow: string; master: Master;
}): VNode {
  const save = (route: Record<string, string>): Promise<string> =>
    submit("PUT", path`flows/${flow}/masters/${master}/route`, `Saved the route of ${master}.`, route);
  return (
    <DialogButton text={origin ? "Change route" : "Choose route"} look={{ kind: origin ? undefined : "primary" }}
      title={`Route of ${master}`} submit="Save" action={save}>
      {routes.length > 0 && <p>Its houses give {routes.map(routeName).join(", ")}.</p>}
      <div class="row pair">
        <Field label="Origin" name="origin" defaultValue={origin ?? ""} maxLength={3} required />
        <Field label="Destination" name="destination" defaultValue={destination ?? ""} maxLength={3} required />
      </div>
      <p class="soft">The master keeps this route whatever later files say. Each house keeps its own.</p>
    </DialogButton>
  );
}

/** Asks first where that would send totals which lack a house. */
export function SendNow({ flow, master: { master, pending, waits_for, houses } }: {
  flow: string; master: Master;
}): VNode {
  const look: Look = { kind: "primary", icon: "send" };
  const send = (): Promise<string> =>
    submit("POST", path`flows/${flow}/masters/${master}/send`, "Its FHLs are on their way.");
  const mayBeShort = houses.refused > 0 || houses.incomplete > 0;
  if (!waits_for && !(pending && mayBeShort)) return <ActionButton {...look} action={send}>Send now</ActionButton>;
  return (
    <DialogButton text="Send now" look={look} title={`Send ${master} as it is?`} submit="Send anyway" action={send}>
      {waits_for && <p>Its FHLs wait for {waits_for}.</p>}
      <p>The totals that the airline gets leave out any house that is missing. New FHLs follow when it loads.</p>
    </DialogButton>
  );
}
