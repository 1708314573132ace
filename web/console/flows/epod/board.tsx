/** A day's loads, and those that earlier days left open. */
import type { VNode } from "preact";
import {
  Badge, Button, Card, type Column, count, Empty, go, Icon, LIVE, Notice, PagedTable, path, type Query,
  type ScreenProps, Time, type Tone, usePaged, withQuery,
} from "../../../ui";
import { to } from "../../links";
import { useSession } from "../../session";
import { Frame, useDay } from "./frame";
import { SignOn } from "./sign-on";
import type { Day, Goods, LoadInDetail } from "./types";
import {
  at, dayAfter, dayInWords, isOpen, isUnsettled, LastContact, nameOf, pastDate, PhoneBadge, Progress, today,
} from "./words";

/** The counts of a day, by the API's name for the loads that each stands for. */
const COUNTS: Record<string, { label: string; tone?: Tone; of: (day: Day) => number; loads: string }> = {
  P: { label: "Pending", of: ({ jobs }) => jobs.P, loads: "with a pending job" },
  I: { label: "In progress", tone: "info", of: ({ jobs }) => jobs.I, loads: "with a job in progress" },
  C: { label: "Complete", tone: "good", of: ({ jobs }) => jobs.C, loads: "with a complete job" },
  short: { label: "Short or refused", tone: "warn", of: (day) => day.short, loads: "with goods short or refused" },
  X: { label: "Failed or cancelled", tone: "bad", of: ({ jobs }) => jobs.X, loads: "with a failed or cancelled job" },
  unassigned: { label: "Without a driver", tone: "warn", of: (day) => day.unassigned, loads: "without a driver" },
  behind: { label: "Phones behind", tone: "warn", of: (day) => day.behind, loads: "whose phone lacks a change" },
};

function loadsInWords(only: string | null): string | undefined {
  return only === "unknown_driver" ? "whose driver is no user" : COUNTS[only ?? ""]?.loads;
}

type Narrow = (only?: string) => string;

function Headline({ flow, date, day, narrow }: { flow: string; date: string; day: Day; narrow: Narrow }): VNode {
  const { P, I, C, X } = day.jobs, all = P + I + C + X, when = date === today() ? "today" : `on ${dayInWords(date)}`;
  const link = (only: string, text: string): VNode => <a href={narrow(only)}>{text}</a>;
  return (
    <span class="headline">
      {day.loads === 0 ? `There is no load ${when}` : (
        <>{link("C", `${C.toLocaleString()} of ${count(all, "job")}`)} {when} {C === 1 ? "is" : "are"} complete</>
      )}
      {X > 0 && <>, and {link("X", count(X, "job"))} fell through</>}.{" "}
      {day.short > 0 && <>{link("short", count(day.short, "job"))} had goods short or refused. </>}
      {day.unassigned > 0 && (
        <>{link("unassigned", count(day.unassigned, "load"))} {day.unassigned === 1 ? "has" : "have"} no driver. </>
      )}
      {day.conflicts > 0 && (
        <><a href={at.tab(flow, "conflicts")}>{count(day.conflicts, "conflict")}</a> must be settled.</>
      )}
    </span>
  );
}

/** Work that no driver will get, and that the day's figures would not show. */
function Warnings({ flow, day, narrow }: { flow: string; day: Day; narrow: Narrow }): VNode | null {
  const warning = (n: number, noun: string, verb: string[], rest: string, href: string): VNode | false =>
    n > 0 && <p key={rest}><a href={href}>{count(n, noun)}</a> {verb[n === 1 ? 0 : 1]} {rest}</p>;
  const warnings = [
    warning(day.cases, "change", ["is", "are"], "in the hospital, and got to no phone or customer.", to.hospital(flow)),
    warning(day.unknown_driver, "load", ["names", "name"], "a driver who is no user.", narrow("unknown_driver")),
    warning(day.undated, "open load", ["has", "have"], "no date, so no day shows that work.", at.tab(flow, "open")),
  ];
  return warnings.some(Boolean) ? <Notice tone="warn">{warnings}</Notice> : null;
}

function Counts({ day, only, narrow }: { day?: Day; only: string | null; narrow: Narrow }): VNode {
  return (
    <nav class="card counts" aria-label="The day in figures">
      {Object.entries(COUNTS).map(([name, { label, tone, of }]) => (
        <a key={name} href={narrow(name === only ? undefined : name)} aria-current={name === only}>
          <b class={day && of(day) ? tone && `toned ${tone}` : "faint"}>{day ? of(day).toLocaleString() : "–"}</b>
          {label}
        </a>
      ))}
    </nav>
  );
}

function Jobs({ flow, detail }: { flow: string; detail: LoadInDetail }): VNode {
  const conflicts = detail.results.filter(isUnsettled), [first] = conflicts, [waiting] = detail.cases;
  const withGoods = (verdict: Goods): number =>
    detail.results.filter(({ stands, goods }) => stands && goods === verdict).length;
  const remark = (n: number, tone: Tone, text: string): VNode | false =>
    n > 0 && <> · <b class={`toned ${tone}`}>{text}</b></>;
  return (
    <Progress detail={detail}>
      {remark(withGoods("short"), "warn", `${withGoods("short")} short`)}
      {remark(withGoods("refused"), "bad", `${withGoods("refused")} refused`)}
      {remark(detail.new_attempts.length, "info", count(detail.new_attempts.length, "new attempt"))}
      {first && <> · <a class="toned bad" href={at.proof(flow, first.id)}>{count(conflicts.length, "conflict")}</a></>}
      {waiting && <> · <a class="toned warn" href={to.case(waiting.id)}>{detail.cases.length} in the hospital</a></>}
    </Progress>
  );
}

function Whereabouts({ detail }: { detail: LoadInDetail }): VNode {
  const { load: { jobs }, locks: [lock], results } = detail;
  const job = lock ? jobs.find(({ id }) => id === lock.job) : jobs.find(isOpen), last = results.at(-1);
  return (
    <>
      <span class="doing">
        {lock && <span class="toned info" role="img" aria-label="Locked"><Icon name="lock" /></span>}
        {job ? <span>{nameOf(job)}</span> : <span class="soft">{jobs.length ? "Finished" : "–"}</span>}
      </span>
      <small>
        {lock ? <>Since <Time at={lock.since} /></>
          : job ? `Next${job.window ? `, ${job.window}` : ""}` : last && <>Last proof <Time at={last.received} /></>}
      </small>
    </>
  );
}

function Loads({ flow, query, empty }: { flow: string; query: Query; empty: VNode }): VNode {
  const paged = usePaged<LoadInDetail>(withQuery(path`flows/${flow}/loads`, query), LIVE);
  const columns: (Column<LoadInDetail> | false)[] = [
    { title: "Load", kind: "tight", cell: (detail) => (
      <><a href={at.load(flow, detail.id, pastDate(detail))}>{detail.id}</a>
        {!query.date && <small>{detail.load.date ? dayInWords(detail.load.date) : <b>No date</b>}</small>}</>) },
    { title: "Driver", cell: ({ load }) => (
      <>{load.driver ?? <Badge tone={load.jobs.some(isOpen) ? "warn" : "plain"}>No driver</Badge>}
        <small>{load.vehicle}</small></>) },
    { title: "Jobs", cell: (detail) => <Jobs flow={flow} detail={detail} /> },
    { title: "Now", cell: (detail) => <Whereabouts detail={detail} /> },
    { title: "Phone", kind: "tight", cell: (detail) => (
      <><PhoneBadge detail={detail} /><LastContact detail={detail} /></>) },
    useSession().mayOperate && { title: "", kind: "actions", cell: ({ load: { driver }, unknown_driver }) => (
      driver && !unknown_driver && <SignOn flows={[flow]} driver={driver} quiet />) },
  ];
  return <PagedTable paged={paged} columns={columns} rowKey={({ id }) => id} empty={empty} />;
}

function DayChoice({ flow, date }: { flow: string; date: string }): VNode {
  return (
    <>
      {date !== today() && <Button href={at.board(flow)}>Today</Button>}
      <Button icon="left" label="The day before" href={at.board(flow, { date: dayAfter(date, -1) })} />
      <input class="day" type="date" aria-label="Day" value={date} required
        onChange={({ currentTarget: { value } }) => value && go(at.board(flow, { date: value }))} />
      <Button icon="right" label="The day after" href={at.board(flow, { date: dayAfter(date, 1) })} />
    </>
  );
}

export function Board({ params: { flow }, query }: ScreenProps<"flow">): VNode {
  const asked = query.get("date") ?? "", only = query.get("only"), chosen = loadsInWords(only);
  const date = /^\d{4}-\d\d-\d\d$/.test(asked) && !isNaN(Date.parse(asked)) ? asked : today();
  const isToday = date === today(), other = useDay(flow, isToday ? null : date);
  const dayOf = (now?: Day): Day | undefined => (isToday ? now : other);
  const narrow: Narrow = (name) => at.board(flow, { date: query.get("date"), only: name });
  const sentence = (now: Day): VNode | undefined => {
    const day = dayOf(now);
    return day && <Headline flow={flow} date={date} day={day} narrow={narrow} />;
  };
  const empty = chosen ? <Empty icon="search" title={`There is no load ${chosen}`} /> : (
    <Empty icon="truck" title="No loads on this day">
      Loads are built here, or come from a sheet, the API or a trips flow.
    </Empty>
  );
  const warnings = (day?: Day): VNode | undefined => day && <Warnings flow={flow} day={day} narrow={narrow} />;
  const title = isToday ? "Today" : dayInWords(date);
  return (
    <Frame flow={flow} tab="" date={date} sentence={sentence}>{(now?: Day) => (
      <>
        {warnings(dayOf(now))}
        {dayOf(now)?.loads !== 0 && <Counts day={dayOf(now)} only={only} narrow={narrow} />}
        <Card flush title={title} actions={<DayChoice flow={flow} date={date} />}
          note={chosen && <>Loads {chosen}. <a href={narrow()}>Show all</a></>}>
          <Loads flow={flow} query={{ date, only: chosen && only }} empty={empty} />
        </Card>
      </>
    )}</Frame>
  );
}

export function LeftOpen({ params: { flow } }: ScreenProps<"flow">): VNode {
  const sentence = ({ left_open }: Day): string =>
    `${left_open ? count(left_open, "load") : "No load"} of an earlier day, or with no date, still ` +
    `${left_open > 1 ? "have" : "has"} open jobs.`;
  const empty = <Empty icon="good" title="Nothing is left open">Every job of an earlier day has ended.</Empty>;
  return (
    <Frame flow={flow} tab="open" sentence={sentence}>
      <Card flush><Loads flow={flow} query={{ before: today() }} empty={empty} /></Card>
    </Frame>
  );
}
