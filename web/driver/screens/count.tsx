/** A line that is short, over or refused. Each tap is saved as it is made. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { countOf, recount, REFUSED } from "../core/draft";
import type { Line } from "../core/plan";
import { readingsOf } from "../core/quantity";
import type { JobProps } from "./job";
import { Button, Choices, Field, Note, Sheet } from "./parts";

const REASONS = ["Damaged", "Missing", "Wrong item", REFUSED];

/** `readings` is all that `text` may mean. Unless that is one thing, the line is not counted. */
interface Entry { text: string; readings: number[]; reason: string }

function exactly(quantity: number): Omit<Entry, "reason"> {
  const rounded = Number(quantity.toFixed(6));
  return { text: String(rounded), readings: [rounded] };
}

function Doubt({ line, entry, onAnswer }: { line: Line; entry: Entry; onAnswer: (quantity: number) => void }): VNode {
  const { text, readings } = entry;
  if (readings.length === 0) {
    return <Note tone="bad">{line.line ? "Type a plain number, such as 1150 or 2.5." : "Type 1 or 0."}</Note>;
  }
  return (
    <Note tone="warn">
      <strong>Which do you mean by {text}?</strong>
      <Choices options={readings.map(String)} value="" onChoose={(answer) => onAnswer(Number(answer))} />
    </Note>
  );
}

export function CountSheet({ book, job, draft, line, onClose }: JobProps & { line: Line; onClose: () => void }): VNode {
  const count = countOf(draft, line) ?? { quantity: line.planned, reason: "" };
  const [entry, setEntry] = useState<Entry>({ ...exactly(count.quantity), reason: count.reason });
  const { text, readings, reason } = entry;
  const quantity = readings.length === 1 ? readings[0] : undefined;
  const most = line.line ? Infinity : 1;
  function enter(part: Partial<Entry>): void {
    const next = { ...entry, ...part };
    const isClear = next.readings.length === 1;
    setEntry(next);
    recount(book, job, [line], isClear ? () => ({ quantity: next.readings[0]!, reason: next.reason }) : undefined);
  }
  const type = (typed: string): void => enter({ text: typed, readings: readingsOf(typed).filter((n) => n <= most) });
  const step = (by: number): void => enter(exactly(Math.min(most, Math.max(0, (quantity ?? 0) + by))));
  function choose(why: string): void {
    if (why === reason) enter({ reason: "" });
    else if (quantity === line.planned && [REFUSED, "Missing"].includes(why)) enter({ ...exactly(0), reason: why });
    else enter({ reason: why });
  }
  const unexplained = quantity !== line.planned && !reason.trim();
  const lack = quantity === undefined ? "Give the quantity" : unexplained ? "Choose a reason" : "";
  return (
    <Sheet title={line.label} onClose={onClose} actions={
      <Button look="main" disabled={lack !== ""} onClick={() => { enter({}); onClose(); }}>{lack || "Done"}</Button>
    }>
      <div class="stepper">
        <Button icon="minus" label="One fewer" repeats disabled={!quantity} onClick={() => step(-1)} />
        <label>
          <input aria-label="Quantity" inputMode="decimal" value={text}
            onFocus={(event) => event.currentTarget.select()} onInput={(event) => type(event.currentTarget.value)} />
          <small class="soft">of {line.planned} planned</small>
        </label>
        <Button icon="plus" label="One more" repeats disabled={(quantity ?? most) >= most} onClick={() => step(1)} />
      </div>
      {quantity === undefined && text && <Doubt line={line} entry={entry} onAnswer={(n) => enter(exactly(n))} />}
      <Choices options={REASONS} value={reason} onChoose={choose} />
      <Field label="Reason" value={reason} placeholder="Or type your own" onText={(why) => enter({ reason: why })} />
    </Sheet>
  );
}
