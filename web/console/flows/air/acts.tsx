/** What an operator can do to a house. */
import type { VNode } from "preact";
import { ActionButton, DialogButton, Field, type Look, path } from "../../../ui";
import { submit } from "../shared";
import type { House } from "./types";
import { unitName } from "./words";

interface Props {
  flow: string;
  master: string;
  house: House;
}

function target({ flow, master, house }: Props, act: string): string {
  return path`flows/${flow}/masters/${master}/houses/${house.house}/${act}`;
}

export function EnterGoods({ look, ...props }: Props & { look?: Look }): VNode {
  const { house, pieces, weight, unit } = props.house;
  return (
    <DialogButton text={`${pieces ? "Change" : "Enter"} pieces and weight`} look={look}
      title={`Pieces and weight of ${house}`} submit="Save"
      action={(figures) => submit("PUT", target(props, "goods"), `Saved the pieces and weight of ${house}.`, figures)}>
      <div class="row pair">
        <Field label="Pieces" name="pieces" inputMode="numeric" defaultValue={pieces ?? ""} required />
        <Field label={unit ? `Weight in ${unitName(unit)}` : "Weight"} name="weight" inputMode="decimal"
          defaultValue={weight ?? ""} required />
      </div>
      <p class="soft">
        The master's totals change, so each of its complete houses gets a new FHL. A later file with pieces and weight
        replaces these.
      </p>
    </DialogButton>
  );
}

export function CancelOrRestore(props: Props): VNode {
  const { house, state, fhl } = props.house;
  if (state === "cancelled") {
    const restore = (): Promise<string> => submit("POST", target(props, "restore"), `Restored ${house}.`);
    return <ActionButton icon="retry" action={restore}>Restore</ActionButton>;
  }
  return (
    <DialogButton text="Cancel house" title={`Cancel house ${house}?`} submit="Cancel the house" danger
      action={() => submit("POST", target(props, "cancel"), `Cancelled ${house}.`)}>
      <p>It leaves the master's totals, and gets no more FHLs. A later file that has the house brings it back.</p>
      {fhl && <p><strong>Tell the airline yourself.</strong> It has had this house, and no FHL can withdraw one.</p>}
    </DialogButton>
  );
}
