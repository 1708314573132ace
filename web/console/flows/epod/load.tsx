/** One load, with its jobs in the order in which they are driven. */
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import {
  ActionButton, Badge, Button, capital, Card, count, Empty, Facts, Icon, LIVE, Loaded, Notice, Page, type ScreenProps,
  Tabs, Time, useLoad, withQuery,
} from "../../../ui";
import { to } from "../../links";
import { useSession } from "../../session";
import { IN_A_ROW } from "../shared";
import { changeLoad, shifted } from "./changes";
import { GoodsTable } from "./goods";
import { JobEditor } from "./job-editor";
import {
  DeleteLoad, EditLoad, Holder, MoveJob, type Props, ReleaseJob, ReleaseLoad, RemoveJob, SetStatus,
} from "./load-edits";
import { SignOn } from "./sign-on";
import type { Job, LoadCase, LoadInDetail, PlacedJob } from "./types";
import {
  at, dayInWords, goodsInWords, isOpen, isShort, isUnsettled, jobTarget, loadTarget, nameOf, pastDate, PhoneBadge,
  Progress, resultsOf, standingOf, trailToBoard, TYPES,
} from "./words";

function sentenceOf(detail: LoadInDetail): string {
  const { load: { driver, date, jobs }, locks: [lock], phone_has_latest, last_contact } = detail;
  const open = jobs.filter(isOpen), held = jobs.find(({ id }) => id === lock?.job);
  if (detail.past) return `The jobs that ended on ${dayInWords(date)}. The load has since gone on to another day.`;
  if (jobs.length === 0) return "It has no jobs yet.";
  if (open.length === 0) return "Every job has ended.";
  const left = `${count(open.length, "job is", "jobs are")} open`;
  if (!driver) return `${left}, and it has no driver.`;
  if (detail.unknown_driver) return `${left}. No phone can fetch it.`;
  const phone = phone_has_latest ? "has the latest change"
    : last_contact ? "lacks the latest change" : "has not fetched it";
  return `${left}${held ? `, and ${driver} is at ${nameOf(held)}` : ""}. The phone ${phone}.`;
}

/** A locked job keeps its place, so nothing passes it. */
function Shift({ flow, detail, job }: Props & { job: Job }): VNode {
  const { jobs } = detail.load, place = jobs.indexOf(job);
  const pair = useRef<HTMLSpanElement>(null), pressed = useRef<number>();
  useLayoutEffect(() => { // A row that moves loses the keyboard.
    const buttons = pair.current?.querySelectorAll<HTMLElement>("button:enabled");
    if (pressed.current !== undefined) [...buttons ?? []].at(pressed.current < 0 ? 0 : -1)?.focus();
    pressed.current = undefined;
  }, [place]);
  const shift = (by: 1 | -1): Promise<void> => {
    pressed.current = by;
    return changeLoad(flow, detail.id, (plan) => shifted(plan, job.id, by));
  };
  const button = (by: 1 | -1, word: string): VNode => (
    <ActionButton {...IN_A_ROW} icon={by < 0 ? "up" : "down"} label={`Make ${job.id} ${word}`}
      disabled={job.status === "I" || (jobs[place + by]?.status ?? "I") === "I"}
      action={() => shift(by)} />
  );
  return <span class="shift" ref={pair}>{button(-1, "earlier")}{button(1, "later")}</span>;
}

function CaseNotice({ id, cause }: LoadCase): VNode {
  return (
    <Notice tone="warn" action={<Button small href={to.case(id)}>Open the case</Button>}>
      <strong>A change is in the hospital.</strong> {capital(cause ?? "")}
    </Notice>
  );
}

/** A job that has ended stays where it is, and a day that the load has left is not planned any more. */
function JobActs({ job, onEdit, ...props }: Props & { job: Job; onEdit: () => void }): VNode {
  const { past } = props.detail;
  return (
    <>
      {!past && <Button {...IN_A_ROW} onClick={onEdit}>Edit</Button>}
      {job.status !== "C" && <MoveJob {...props} job={job} />}
      <SetStatus {...props} job={job} />
      {isOpen(job) && <RemoveJob {...props} job={job} />}
      {!past && <Shift {...props} job={job} />}
    </>
  );
}

function JobRow({ job, onEdit, ...props }: Props & { job: Job; onEdit: () => void }): VNode {
  const { flow, detail } = props, { mayOperate } = useSession(), standing = standingOf(detail, job);
  const lock = detail.locks.find((one) => one.job === job.id), results = resultsOf(detail, job);
  const whose = (job.owner ?? null) !== detail.owner && (job.owner ? `For ${job.owner}` : "Our own");
  const facts = [`${TYPES[job.type].noun} ${job.id}`, whose, job.window, job.phone].filter(Boolean).join(" · ");
  return (
    <li class="job">
      <span class={`stop ${standing.tone}`}>{detail.load.jobs.indexOf(job) + 1}</span>
      <div class="row title">
        <h3>{nameOf(job)}</h3><Badge {...standing} />
        {detail.new_attempts.includes(job.id) && (
          <a href={withQuery(at.tab(flow, "proofs"), { job: job.id })}><Badge tone="info">New attempt</Badge></a>
        )}
      </div>
      <div class="row acts">
        {results.filter((result) => !isUnsettled(result)).map(({ id, outcome }) => (
          <Button key={id} small icon="file" href={at.proof(flow, id)}>
            {outcome === "U" ? "Unfinished work" : "Proof"}
          </Button>
        ))}
        {mayOperate && <JobActs {...props} job={job} onEdit={onEdit} />}
      </div>
      <div class="about">
        <div><p>{job.address}</p><p class="faint">{facts}</p></div>
        <div>
          {job.service ? <p>{goodsInWords(job)}</p> : goodsInWords(job) && (
            <details><summary>{goodsInWords(job)}</summary><GoodsTable job={job} /></details>
          )}
          {job.instructions && <p class="instructions faint"><Icon name="info" />{job.instructions}</p>}
        </div>
        {lock && (
          <Notice tone="info" action={mayOperate && <ReleaseJob flow={flow} job={job} lock={lock} />}>
            <Holder lock={lock} />
          </Notice>
        )}
        {detail.cases.filter((one) => one.job === job.id).map((one) => <CaseNotice key={one.id} {...one} />)}
        {results.filter(isUnsettled).map(({ id, driver, conflict }) => (
          <Notice key={id} tone="warn" action={<Button small href={at.proof(flow, id)}>Compare</Button>}>
            <strong>{driver}</strong> has ended it, but {conflict}.
          </Notice>
        ))}
      </div>
    </li>
  );
}

function Jobs({ onlyShort, ...props }: Props & { onlyShort: boolean }): VNode {
  const { flow, detail } = props, { jobs } = detail.load, { mayOperate } = useSession();
  const short = jobs.filter((job) => isShort(detail, job)), shown = onlyShort && short.length > 0 ? short : jobs;
  const kinds = [
    { label: "All", href: at.load(flow, detail.id, pastDate(detail)), current: shown === jobs },
    { label: "Short or refused", href: at.load(flow, detail.id, pastDate(detail), "short"), current: shown === short },
  ];
  // The form is kept here, so that what was typed outlives a row that someone else takes away.
  const [editing, setEditing] = useState<{ job?: Job }>();
  const actions = mayOperate && !props.detail.past && (
    <>
      {jobs.some(isOpen) && <SetStatus {...props} />}
      <Button small kind="primary" icon="plus" onClick={() => setEditing({})}>Add job</Button>
    </>
  );
  return (
    <Card flush title="Jobs" actions={actions}>
      {jobs.length === 0 && <Empty icon="truck" title="No jobs yet">A load goes to the phone once it has one.</Empty>}
      {short.length > 0 && <div class="toolbar"><Tabs pills tabs={kinds} /></div>}
      <ol class="items">
        {shown.map((job) => <JobRow key={job.id} {...props} job={job} onEdit={() => setEditing({ job })} />)}
      </ol>
      {editing && <JobEditor {...props} job={editing.job} onClose={() => setEditing(undefined)} />}
    </Card>
  );
}

function Warnings({ detail: { load: { driver, date, jobs }, cases, unknown_driver } }: Props): VNode {
  const isLive = jobs.some(isOpen);
  return (
    <>
      {isLive && unknown_driver && (
        <Notice tone="warn">
          <strong>{driver}</strong> is no user who drives for this flow. Add that user, or choose another driver.
        </Notice>
      )}
      {isLive && !date && <Notice tone="warn">It has no date, so it is on no day's board.</Notice>}
      {cases.filter(({ job }) => !jobs.some(({ id }) => id === job)).map((one) => <CaseNotice key={one.id} {...one} />)}
    </>
  );
}

function Summary({ flow, detail }: Props): VNode {
  const { driver, vehicle, date } = detail.load, { mayOperate } = useSession();
  const facts = {
    ...detail.owner && { Partner: detail.owner },
    Driver: driver ?? "–",
    Vehicle: vehicle ?? "–",
    Date: dayInWords(date),
    Phone: <PhoneBadge detail={detail} />,
    "Last contact": <Time at={detail.last_contact} />,
    Jobs: <Progress detail={detail} />,
  };
  return (
    <Card>
      <div class="row">
        <div class="grow summary"><Facts facts={facts} /></div>
        {mayOperate && driver && !detail.unknown_driver && <SignOn flows={[flow]} driver={driver} />}
      </div>
    </Card>
  );
}

export function LoadScreen({ params: { flow, load: id }, query }: ScreenProps<"flow" | "load">): VNode {
  const target = withQuery(loadTarget(flow, id), { detail: true, date: query.get("date") });
  const load = useLoad<LoadInDetail>(target, LIVE), { data } = load;
  const actions = useSession().mayOperate && data && !data.past && (
    <>
      {(data.load.jobs.some(isOpen) || !data.load.jobs.length) && <DeleteLoad flow={flow} detail={data} />}
      {data.load.driver && data.load.jobs.some(isOpen) && <ReleaseLoad flow={flow} detail={data} />}
      <EditLoad flow={flow} detail={data} />
    </>
  );
  return (
    <Page title={id} trail={trailToBoard(flow, data?.load.date)} actions={actions} sentence={data && sentenceOf(data)}>
      <Loaded load={load}>
        {(detail) => (
          <>
            <Warnings flow={flow} detail={detail} />
            <Summary flow={flow} detail={detail} />
            <Jobs flow={flow} detail={detail} onlyShort={query.get("only") === "short"} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** Leads on to the load that the job is on now. */
export function JobScreen({ params: { flow, job } }: ScreenProps<"flow" | "job">): VNode {
  const load = useLoad<PlacedJob>(jobTarget(flow, job)), { load: home, date } = load.data ?? {};
  useEffect(() => void (home && location.replace(at.load(flow, home, date))), [home]);
  const proofs = <Button href={withQuery(at.tab(flow, "proofs"), { job })}>Its proofs</Button>;
  return (
    <Page title={job} trail={trailToBoard(flow)} actions={!home && proofs}>
      <Loaded load={load}>{() => !home && (
        <Card flush><Empty icon="truck" title="It is on no load">It was removed, or its load was deleted.</Empty></Card>
      )}</Loaded>
    </Page>
  );
}
