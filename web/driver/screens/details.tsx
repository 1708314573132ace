/** A job's first tab, with the dialogues for starting it and for failing it. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Icon, type IconName } from "../../ui/icon";
import { isChanged, phone, statusOf } from "../core/book";
import { capture } from "../core/draft";
import { doAgain } from "../core/finished";
import { isOpen, type Job, keyOf, linesOf, nameOf, type Outcome } from "../core/plan";
import { positionNow } from "../core/position";
import { finish, queueLock, start } from "../core/work";
import type { JobProps } from "./job";
import { JobChips } from "./list";
import { Button, Choices, Note, type Parent, Sheet } from "./parts";
import { jobAddress, LIST, swap } from "./places";
import { counted, kindOf, timeText } from "./words";

export function endJob({ book, job }: JobProps, outcome: Outcome): void {
  finish(book, job, outcome, positionNow());
  navigator.vibrate?.(60);
  swap(LIST);
}

/** Each opens the phone's own maps. */
function mapLink(address: string): string {
  const place = encodeURIComponent(address);
  return /iPhone|iPad|Macintosh/.test(navigator.userAgent) ? `maps:?daddr=${place}` : `geo:0,0?q=${place}`;
}

function Fact({ icon, label, changed, children }: Parent & { icon: IconName; label: string; changed: boolean }): VNode {
  return (
    <div class={`fact ${changed ? "changed" : ""}`}>
      <Icon name={icon} />
      <div class="grow"><h3 class="label">{label}</h3>{children}</div>
    </div>
  );
}

function Facts({ book, job }: JobProps): VNode {
  const changed = (key: string): boolean => isChanged(book, job, key);
  const texts = [["pin", "Address", "address"], ["clock", "Time", "window"], ["info", "Instructions", "instructions"],
    ["call", "Phone", "phone"]] as const;
  const lines = linesOf(job);
  return (
    <div class="card rows">
      {texts.map(([icon, label, key]) => job[key] && (
        <Fact key={key} icon={icon} label={label} changed={changed(key)}><p>{job[key]}</p></Fact>))}
      {job.services.map(({ id, description }) => (
        <Fact key={id} icon="tool" label="Work" changed={changed("services")}><p>{description || id}</p></Fact>))}
      {lines.length > 0 && (
        <Fact icon="box" label={job.type === "C" ? "To collect" : "To deliver"} changed={false}>
          {lines.map(({ key, planned, label }) => (
            <p key={key} class={`goods ${changed(key) ? "changed" : ""}`}><span>{label}</span><b>{planned}</b></p>))}
        </Fact>
      )}
    </div>
  );
}

function Reach({ job }: { job: Job }): VNode {
  const number = /\+?\d[\d ()./-]*/.exec(job.phone.replace("(0)", ""))?.[0].replace(/[^+\d]/g, "");
  return (
    <div class="pair">
      {job.address && <a class="button" href={mapLink(job.address)}><Icon name="navigate" />Navigate</a>}
      {number && <a class="button" href={`tel:${number}`}><Icon name="call" />Call</a>}
    </div>
  );
}

function FailSheet(props: JobProps & { onClose: () => void }): VNode {
  const { book, job, draft, onClose } = props;
  const ticked = draft.counts.filter(({ quantity }) => quantity > 0).length;
  return (
    <Sheet title={`Why was it not ${kindOf(job).done}?`} onClose={onClose} actions={
      <div class="pair">
        <Button onClick={onClose}>Go back</Button>
        <Button look="danger" disabled={!draft.failure} onClick={() => endJob(props, "X")}>End job</Button>
      </div>
    }>
      {ticked > 0 && <Note tone="warn">The proof will still show {counted(ticked, "item")} that you counted.</Note>}
      <Choices options={book.reasons} value={draft.failure} onChoose={(failure) => capture(book, job, { failure })} />
    </Sheet>
  );
}

function Start({ book, job }: JobProps): VNode {
  const [busy, setBusy] = useState(false);
  const [trouble, setTrouble] = useState("");
  const goOn = (): void => { if (phone.open === keyOf(job)) swap(jobAddress(job, "items")); };
  async function attempt(): Promise<void> {
    setTrouble("");
    setBusy(true);
    const outcome = await start(book, job);
    setBusy(false);
    if (outcome === "go") goOn();
    else if (outcome !== "review") setTrouble(outcome.text);
  }
  const label = busy ? "Starting" : statusOf(book, job) === "I" ? "Continue" : "Start job";
  return (
    <>
      <Button look="main" busy={busy} onClick={() => void attempt()}>{label}</Button>
      {trouble && (
        <Sheet title="The job is not locked yet" icon="lock" tone="warn" onClose={() => setTrouble("")} actions={<>
          <Button look="main" icon="retry" onClick={() => void attempt()}>Try again</Button>
          <Button onClick={() => { queueLock(book, job); goOn(); }}>Go on anyway</Button>
        </>}>
          <p>{trouble}</p>
          <p class="soft">If you go on, the office is told as soon as it can be. Until then it may change the job.</p>
        </Sheet>
      )}
    </>
  );
}

export function Details(props: JobProps): VNode {
  const { book, job } = props;
  const [failing, setFailing] = useState(false);
  const open = isOpen(statusOf(book, job));
  const changes = book.changes.get(keyOf(job));
  const finished = book.finished.get(keyOf(job));
  return (
    <>
      <main>
        <div class="title"><h2>{nameOf(job)}</h2><p class="facts"><JobChips book={book} job={job} /></p></div>
        {changes && (
          <Note tone="warn" icon="edit">
            <strong>Changed by the office</strong>
            <ul>{changes.map(({ key, text }) => <li key={key}>{text}</li>)}</ul>
          </Note>
        )}
        {finished?.disputed && (
          <Note tone="warn">
            <strong>You finished this job at {timeText(finished.time)}.</strong> The office still has it open.
            Do it again only if the office asks.
            <Button onClick={() => doAgain(book, job)}>Do it again</Button>
          </Note>
        )}
        <Reach job={job} />
        <Facts {...props} />
      </main>
      {open && (
        <footer class="actions">
          <Button onClick={() => setFailing(true)}>Not {kindOf(job).done}</Button>
          <Start {...props} />
        </footer>
      )}
      {open && failing && <FailSheet {...props} onClose={() => setFailing(false)} />}
    </>
  );
}
