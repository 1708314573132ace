/** A line that is short, over or refused. Each tap is saved as it is made. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { countOf, recount } from "../core/draft";
import type { Line } from "../core/plan";
import type { JobProps } from "./job";
import { Button, Choices, Field, Sheet } from "./parts";

const REFUSED = "Refused";
const REASONS = ["Damaged", "Missing", "Wrong item", REFUSED];
const QUANTITY = /^\d{1,9}([.,]\d{0,3})?$/;

export function CountSheet({ book, job, draft, line, onClose }: JobProps & { line: Line; onClose: () => void }): VNode {
  const { quantity, reason } = countOf(draft, line) ?? { quantity: line.planned, reason: "" };
  const [typed, setTyped] = useState<string>();
  const most = line.line ? Infinity : 1;
  const set = (to: number, why = reason): void =>
    recount(book, job, [line], () => ({ quantity: Number(Math.min(most, Math.max(0, to)).toFixed(6)), reason: why }));
  function type(text: string): void {
    setTyped(text);
    if (QUANTITY.test(text)) set(Number(text.replace(",", ".")));
  }
  function choose(why: string): void {
    if (why === reason) set(quantity, "");
    else set(quantity === line.planned && [REFUSED, "Missing"].includes(why) ? 0 : quantity, why);
  }
  const unexplained = quantity !== line.planned && !reason.trim();
  return (
    <Sheet title={line.label} onClose={onClose} actions={
      <Button look="main" disabled={unexplained} onClick={() => { set(quantity); onClose(); }}>
        {unexplained ? "Choose a reason" : "Done"}
      </Button>
    }>
      <div class="stepper">
        <Button icon="minus" label="One fewer" disabled={quantity <= 0} onClick={() => set(quantity - 1)} />
        <label>
          <input aria-label="Quantity" inputMode="decimal" value={typed ?? quantity}
            onFocus={(event) => event.currentTarget.select()} onBlur={() => setTyped(undefined)}
            onInput={(event) => type(event.currentTarget.value)} />
          <small class="soft">of {line.planned} planned</small>
        </label>
        <Button icon="plus" label="One more" disabled={quantity >= most} onClick={() => set(quantity + 1)} />
      </div>
      <Choices options={REASONS} value={reason} onChoose={choose} />
      <Field label="Reason" value={reason} placeholder="Or type your own" onText={(why) => set(quantity, why)} />
    </Sheet>
  );
}
