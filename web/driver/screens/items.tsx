import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "../../ui/icon";
import { isChanged } from "../core/book";
import { containerKey } from "../core/changes";
import { confirm, confirmable, countOf, recount, scanned, stateOf, strays, unsettled } from "../core/draft";
import { type Container, type Line, linesIn, linesOf, LOOSE } from "../core/plan";
import { CountSheet } from "./count";
import type { JobProps } from "./job";
import { Button, Empty, Note } from "./parts";
import { jobAddress, swap } from "./places";
import { ScanSheet, useWedge } from "./scan";
import { counted, kindOf } from "./words";

type Editing = JobProps & { onEdit: (line: Line) => void };

function LineRow(props: Editing & { line: Line }): VNode {
  const { book, job, draft, line, onEdit } = props;
  const state = stateOf(draft, line);
  const count = countOf(draft, line);
  const remark = {
    open: "", full: "", exception: count?.reason, unexplained: "Needs a reason",
    stale: `Check again: you had ${count?.quantity}`,
  }[state];
  function toggle(): void {
    if (state === "full") recount(book, job, [line]);
    else if (confirmable(draft, [line]).length > 0) confirm(book, job, [line]);
    else onEdit(line);
  }
  const differs = state !== "stale" && count && count.quantity !== line.planned;
  return (
    <div class={`line ${state} ${isChanged(book, job, line.key) ? "changed" : ""}`}>
      <button type="button" class="grow" aria-label={line.label} aria-pressed={state === "full"} onClick={toggle}>
        <span class="box"><Icon name={remark ? "alert" : "check"} /></span>
        <span class="grow">
          <strong>{line.label}</strong>
          {remark ? <small class="remark">{remark}</small> : <small class="soft">{line.code}</small>}
        </span>
      </button>
      <button type="button" class="amount" aria-label={`Change ${line.label}`} onClick={() => onEdit(line)}>
        <b>{differs ? count.quantity : line.planned}</b><small>{differs ? `of ${line.planned}` : "Change"}</small>
      </button>
    </div>
  );
}

function Group(props: Editing & { container: Container }): VNode {
  const { id, description, products } = props.container;
  return (
    <section>
      {products.length > 0 && (
        <h2 class={`label ${isChanged(props.book, props.job, containerKey(id)) ? "changed" : ""}`}>
          {id === LOOSE ? "Loose items" : [id, description].filter(Boolean).join(" · ")}
        </h2>
      )}
      <div class="card rows">
        {linesIn(props.container).map((line) => <LineRow key={line.key} {...props} line={line} />)}
      </div>
    </section>
  );
}

function Strays({ book, job, draft }: JobProps): VNode | null {
  const counts = strays(draft, job);
  return counts.length === 0 ? null : (
    <section>
      <h2 class="label">Counted, but no longer on this job</h2>
      <div class="card rows">
        {counts.map(({ of, quantity }) => (
          <div key={of.key} class="line stray changed">
            <strong class="grow">{quantity} × {of.label}</strong>
            <Button look="quiet" icon="trash" label={`Remove ${of.label}`} onClick={() => recount(book, job, [of])} />
          </div>
        ))}
      </div>
    </section>
  );
}

function scan({ book, job, draft }: JobProps, barcode: string): VNode {
  const { found, fresh } = scanned(draft, job, barcode);
  navigator.vibrate?.(fresh.length > 0 ? 60 : [120, 80, 120]);
  if (found.length === 0) return <Note tone="bad"><strong>{barcode}</strong> is not on this job.</Note>;
  if (fresh.length === 0) return <Note tone="info"><strong>{barcode}</strong> is already counted.</Note>;
  confirm(book, job, fresh);
  return <Note tone="good">Confirmed {fresh.map(({ planned, label }) => `${planned} × ${label}`).join(", ")}</Note>;
}

function Goods(props: JobProps & { next: () => void }): VNode {
  const { book, job, draft, next } = props;
  const [editing, setEditing] = useState<Line>();
  const [scanning, setScanning] = useState(false);
  const [verdict, setVerdict] = useState<VNode>();
  const onCode = (barcode: string): void => setVerdict(scan(props, barcode));
  useWedge(onCode, !editing);
  const lines = linesOf(job);
  const left = unsettled(draft, lines);
  const rest = confirmable(draft, lines);
  function confirmRest(): void {
    confirm(book, job, rest);
    const doubtful = left.find((line) => !rest.includes(line));
    if (doubtful) setEditing(doubtful);
    else next();
  }
  const whole = lines.every((line) => rest.includes(line) || stateOf(draft, line) === "full");
  const progress = `${lines.length - left.length} of ${counted(lines.length, "item")} checked`;
  return (
    <>
      <main>
        <div class="load-head">
          <strong>{progress}</strong>
          <progress value={lines.length - left.length} max={lines.length} aria-label="Items checked" />
        </div>
        {job.containers.map((one) => <Group key={one.id} {...props} container={one} onEdit={setEditing} />)}
        <Strays {...props} />
      </main>
      {!scanning && verdict && <div class="verdict">{verdict}</div>}
      <footer class="actions">
        <Button icon="barcode" label="Scan a barcode" onClick={() => { setVerdict(undefined); setScanning(true); }} />
        {left.length === 0 ? <Button look="main" onClick={next}>Next</Button> : (
          <Button look="main" icon="check" onClick={confirmRest}>{whole ? "All" : "Rest"} {kindOf(job).done}</Button>)}
      </footer>
      {editing && <CountSheet {...props} line={editing} onClose={() => setEditing(undefined)} />}
      {scanning && (
        <ScanSheet title={progress} verdict={verdict} onCode={onCode}
          onClose={() => { setVerdict(undefined); setScanning(false); }} />
      )}
    </>
  );
}

export function Items(props: JobProps): VNode {
  const { job } = props;
  const next = (): void => swap(jobAddress(job, "photos"));
  if (job.containers.length > 0) return <Goods {...props} next={next} />;
  return (
    <>
      <main>
        {job.services.map(({ id, description }) => (
          <Empty key={id} title={description || id} icon="tool" tone="info">{job.instructions}</Empty>))}
        {job.services.length === 0 && <Empty title="Nothing to count" icon="box">This job lists no items.</Empty>}
        <Strays {...props} />
      </main>
      <footer class="actions">
        <Button look="main" onClick={next}>{job.services.length > 0 ? "Work done" : "Next"}</Button>
      </footer>
    </>
  );
}
