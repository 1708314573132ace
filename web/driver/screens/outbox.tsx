/** The pending queue, and what has lately left it. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "../../ui/icon";
import { type Book, findJob, keyOfEntry, type Pending, type Result, type Sent, waiting } from "../core/book";
import { nameOf } from "../core/plan";
import { discard } from "../core/queue";
import { sync } from "../core/sync";
import { Frame } from "./frame";
import { NewsStrip } from "./news";
import { Button, Empty, Note, Sheet, type Tone } from "./parts";
import { Picture } from "./photos";
import { LIST, swap } from "./places";
import { counted, timeText } from "./words";

const ICONS = { good: "check", warn: "upload", bad: "alert", info: "info", plain: "lock" } as const;
const OUTCOMES = { X: "Not completed", U: "Left unfinished" };
const EXTENTS = { all: "Completed", part: "Completed in part", none: "Nothing handed over", refused: "All refused" };

function Row({ tone, name, text }: { tone: Tone; name: string; text: string }): VNode {
  return (
    <div class="job">
      <span class={`badge ${tone}`}><Icon name={ICONS[tone]} /></span>
      <div class="grow"><h3>{name}</h3><p class="soft">{text}</p></div>
    </div>
  );
}

function summary({ outcome, extent = "all", time, photos }: Sent & Partial<Pick<Result, "photos">>): string {
  const text = `${outcome === "C" ? EXTENTS[extent] : OUTCOMES[outcome]} at ${timeText(time)}`;
  return photos?.length ? `${text} · ${counted(photos.length, "photo")}` : text;
}

function Waiting({ book, entry }: { book: Book; entry: Pending }): VNode {
  if (entry.result) return <Row tone="warn" name={entry.result.job.name} text={summary(entry.result)} />;
  const job = findJob(book, keyOfEntry(entry));
  return <Row tone="plain" name={job ? nameOf(job) : entry.job} text="Started" />;
}

function Refused({ book, entry, result }: { book: Book; entry: Pending; result: Result }): VNode {
  const [doubting, setDoubting] = useState(false);
  function retry(): void {
    entry.refusal = undefined;
    sync();
  }
  return (
    <div class="card refusal">
      <Row tone="bad" name={result.job.name} text={summary(result)} />
      <Note tone="bad" icon="info">{entry.refusal}</Note>
      <div>
        {result.signature && <p>Signed by {result.signer}</p>}
        <p>{result.reason}</p>
        {result.counts.map(({ of, quantity, reason }) => (
          <p key={of.key} class="goods"><span>{of.label}{reason && ` (${reason})`}</span><b>{quantity}</b></p>))}
      </div>
      <div class="photos">{result.photos.map((photo) => <Picture key={photo.key} photo={photo} />)}</div>
      <div class="pair">
        <Button onClick={() => setDoubting(true)}>Delete</Button>
        <Button look="main" onClick={retry}>Send again</Button>
      </div>
      {doubting && (
        <Sheet title="Delete this result?" icon="trash" tone="bad" onClose={() => setDoubting(false)} actions={<>
          <Button look="main" onClick={() => setDoubting(false)}>Keep it</Button>
          <Button onClick={() => void discard(book, entry)}>Delete for good</Button>
        </>}><p>This phone has the only copy. Delete it only if the office says so.</p></Sheet>
      )}
    </div>
  );
}

export function Outbox({ book }: { book: Book }): VNode {
  const pending = waiting(book);
  return (
    <Frame book={book} title="Outbox" subtitle={`${pending.length} to send`} onBack={() => swap(LIST)}>
      <NewsStrip book={book} />
      <main>
        {book.queue.length === 0 && (
          <Empty title="Nothing to send" icon="check" tone="good">The office has it all.</Empty>)}
        {book.queue.map((entry) => entry.refusal && entry.result && (
          <Refused key={entry.result.id} book={book} entry={entry} result={entry.result} />))}
        {pending.length > 0 && (
          <section>
            <h2 class="label">Waiting to go, in this order</h2>
            <div class="card rows">{pending.map((entry, i) => <Waiting key={i} book={book} entry={entry} />)}</div>
          </section>
        )}
        {book.sent.length > 0 && (
          <section>
            <h2 class="label">Sent</h2>
            <div class="card rows">
              {book.sent.map((sent) => <Row key={sent.id} tone="good" name={sent.job.name} text={summary(sent)} />)}
            </div>
          </section>
        )}
      </main>
      {pending.length > 0 && <footer class="actions"><Button look="main" onClick={sync}>Send now</Button></footer>}
    </Frame>
  );
}
