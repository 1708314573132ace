import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "../../ui/icon";
import { capital } from "../../ui/text";
import { type Book, jobsOf, phone, queuedFor, redraw, statusOf, waiting } from "../core/book";
import { isOpen, type Job, keyOf, linesOf, type Load, nameOf } from "../core/plan";
import { signOff } from "../core/session";
import { isSyncing, sync } from "../core/sync";
import { Frame } from "./frame";
import { NewsCard } from "./news";
import { Button, Chip, Empty, Insecure, Note, Sheet, type Tone } from "./parts";
import { jobAddress } from "./places";
import { counted, dayText, extentText, kindOf, timeText } from "./words";

const EXTENT_TONES = { all: "good", part: "warn", none: "bad", refused: "bad" } as const;

/** Undefined while it is open. Of a job that somebody else completed, the phone does not know what was delivered. */
function endingOf(book: Book, job: Job): { tone: Tone; text: string } | undefined {
  const status = statusOf(book, job);
  const own = book.finished.get(keyOf(job));
  if (status === "X") return { tone: "bad", text: own || job.failed ? `Not ${kindOf(job).done}` : "Cancelled" };
  if (own) return { tone: EXTENT_TONES[own.extent], text: extentText(job, own.extent) };
  return status === "C" ? { tone: "good", text: "Complete" } : undefined;
}

export function JobChips({ book, job }: { book: Book; job: Job }): VNode {
  const key = keyOf(job);
  const ending = endingOf(book, job);
  const results = queuedFor(book, job).filter((entry) => entry.result);
  return (
    <>
      {statusOf(book, job) === "I" && <Chip tone="info">In progress</Chip>}
      {ending && <Chip tone={ending.tone}>{ending.text}</Chip>}
      {book.finished.get(key)?.disputed && <Chip tone="warn">Office to check</Chip>}
      {book.news.some((news) => news.job === key && news.kind === "added") && <Chip tone="warn">New</Chip>}
      {book.changes.has(key) && <Chip tone="warn">Changed</Chip>}
      {results.some((entry) => !entry.refusal) && <Chip tone="plain">To send</Chip>}
      {results.some((entry) => entry.refusal) && <Chip tone="bad">Result refused</Chip>}
    </>
  );
}

function JobCard({ book, job, stop, next }: { book: Book; job: Job; stop: number; next: boolean }): VNode {
  const ending = endingOf(book, job);
  const open = !ending;
  const lines = linesOf(job).length;
  return (
    <a class={`job ${next ? "next" : ""} ${open ? "" : "over"}`} href={jobAddress(job)} aria-label={nameOf(job)}>
      <span class={`badge ${ending?.tone ?? "plain"}`}>
        {ending ? <Icon name={ending.tone === "bad" ? "close" : "check"} /> : stop}
      </span>
      <div class="grow">
        <h3>{nameOf(job)}</h3>
        {open && <p class="soft">{job.address}</p>}
        <p class="facts">
          {open && <span>{capital(kindOf(job).noun)}{lines > 0 && ` · ${counted(lines, "item")}`}</span>}
          {open && job.window && <span><Icon name="clock" />{job.window}</span>}
          <JobChips book={book} job={job} />
        </p>
      </div>
      <Icon name="right" />
    </a>
  );
}

function LoadSection({ book, load }: { book: Book; load: Load }): VNode {
  const open = load.jobs.filter((job) => isOpen(statusOf(book, job)));
  const over = load.jobs.filter((job) => !open.includes(job));
  const next = open.find((job) => statusOf(book, job) === "I") ?? open[0];
  const cards = (jobs: Job[]): VNode[] => jobs.map((job) => (
    <JobCard key={keyOf(job)} book={book} job={job} stop={load.jobs.indexOf(job) + 1} next={job === next} />));
  return (
    <section class="load">
      <div class="load-head">
        <h2>Load {load.id}</h2>
        <strong>{over.length} of {load.jobs.length} done</strong>
        <p class="soft">{[load.date && dayText(load.date), load.vehicle].filter(Boolean).join(" · ")}</p>
        <progress value={over.length} max={load.jobs.length} aria-label="Jobs done" />
      </div>
      {cards(open)}
      {over.length > 0 && <h2 class="label">Finished</h2>}
      {cards(over)}
    </section>
  );
}

function NoJobs({ book }: { book: Book }): VNode {
  if (!book.updated) return <Empty title="Asking for your jobs" icon="truck">They come when there is a signal.</Empty>;
  if (book.cutShort) return <Empty title="No jobs left" icon="truck">The office withdrew the rest.</Empty>;
  const isToday = (time: string): boolean => new Date(time).toDateString() === new Date().toDateString();
  const today = [...book.finished.values()].filter(({ time }) => isToday(time)).length;
  if (today === 0) return <Empty title="No jobs for you yet" icon="truck">New work appears here by itself.</Empty>;
  return <Empty title="All done" icon="check" tone="good">You finished {counted(today, "job")} today.</Empty>;
}

function SignOffSheet({ book, onClose }: { book: Book; onClose: () => void }): VNode {
  const n = waiting(book).length;
  return (
    <Sheet title="Sign off?" icon="leave" onClose={onClose} actions={<>
      <Button look={n ? "danger" : "main"} onClick={() => void signOff()}>Sign off</Button>
      <Button onClick={onClose}>Stay signed on</Button>
    </>}>
      {n > 0 && (
        <Note tone="warn">
          You have {n} still to send. That stays on this phone, and goes only when you sign on here again.
        </Note>
      )}
      <p>You will need a signal to sign on again.</p>
    </Sheet>
  );
}

export function JobList({ book }: { book: Book }): VNode {
  const [leaving, setLeaving] = useState(false);
  const [asked, setAsked] = useState(false);
  if (asked && !isSyncing()) setAsked(false);
  const refresh = (): void => {
    sync();
    setAsked(true);
    redraw();
  };
  return (
    <Frame book={book} title="Jobs" subtitle={`${book.user} · ${book.site}`}>
      {book.news.length > 0 && <NewsCard book={book} />}
      <main>
        <Insecure />
        {phone.newRelease && <Button icon="download" onClick={() => location.reload()}>Use the new version</Button>}
        {jobsOf(book).length === 0 && <NoJobs book={book} />}
        {book.loads.map((load) => load.jobs.length > 0 && <LoadSection key={load.id} book={book} load={load} />)}
        <div class="pair last">
          <Button icon="retry" busy={asked} onClick={refresh}>Refresh</Button>
          <Button icon="leave" onClick={() => setLeaving(true)}>Sign off</Button>
        </div>
        {book.updated && <p class="hint">Last heard from the office at {timeText(book.updated)}</p>}
      </main>
      {leaving && <SignOffSheet book={book} onClose={() => setLeaving(false)} />}
    </Frame>
  );
}
