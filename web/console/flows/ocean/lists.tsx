/** A flow's OTTs, its exceptions and its pins. */
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import {
  ActionButton, Badge, Button, capital, Card, type Column, count, Dialog, Download, Empty, LIVE, type Mark, Notice,
  Page, PagedTable, type Query, type ScreenProps, Tabs, Time, useLoad, usePaged, withQuery,
} from "../../../ui";
import { sum } from "../../parts";
import { useSession } from "../../session";
import { Filter, FlowChoice } from "../shared";
import { Pin, postPin } from "./pin";
import type { Group, Leg, Line, Ott, Standing, StoredPin, Summary } from "./types";
import { api, at, boxColumn, CAUSES, day, figure, MoveTime, planned, STANDINGS, Standings, timeOf } from "./words";

/** How many OTTs each filter lists. One that is short and over is under both. */
function listed({ otts, short_and_over }: Summary): Summary["otts"] {
  return short_and_over > 0 ? { ...otts, short: (otts.short ?? 0) + short_and_over } : otts;
}

function Headline({ flow, summary }: { flow: string; summary: Summary }): VNode {
  const { as_of, current, loaded, exceptions } = summary, otts = listed(summary);
  if (!as_of) return <>{current ? "Nothing has arrived yet." : "The first figures are being counted."}</>;
  const moves = sum(Object.values(exceptions), (n) => n);
  const off = (["short", "over", "unplanned"] as const).filter((standing) => otts[standing]);
  return (
    <>
      {count(loaded, "box is", "boxes are")} loaded on {count(sum(Object.values(summary.otts), (n) => n), "OTT")}
      {off.map((standing, i) => (
        <>
          {i === 0 ? ": " : i === off.length - 1 ? " and " : ", "}
          <a href={at.otts(flow, { standing })}>{figure(otts[standing] ?? 0)} {standing}</a>
        </>
      ))}
      .{" "}
      {moves > 0 && <><a href={at.exceptions(flow)}>{count(moves, "move")}</a> could not be matched. </>}
    </>
  );
}

const SHEETS = {
  otts: ["OTT lines", "Each line with S, A, L and D"],
  legs: ["Legs", "Each box's calls, rules and OTT"],
  baseline: ["Baseline", "Load and discharge deltas"],
  exceptions: ["Exceptions", "Each move, with its file and cause"],
};

function Export({ flow }: { flow: string }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button icon="download" onClick={() => setOpen(true)}>Export</Button>
      {open && (
        <Dialog title="Export a sheet" onClose={() => setOpen(false)}>
          <div class="stack">
            {Object.entries(SHEETS).map(([name, [title, about]]) => (
              <div class="row" key={name}>
                <div class="grow"><h3>{title}</h3><p class="soft">{about}</p></div>
                <Download from={api(flow, "sheets", name)}>{name}.csv</Download>
              </div>
            ))}
            <div class="row end"><Button onClick={() => setOpen(false)}>Close</Button></div>
          </div>
        </Dialog>
      )}
    </>
  );
}

/** What narrows a list. `choice` is the argument that the pills set. */
function filtersOf(query: URLSearchParams, choice: string): Record<string, string | null> {
  return Object.fromEntries([choice, "id", "vessel", "from", "to"].map((name) => [name, query.get(name)]));
}

function OceanPage({ flow, tab, summary, children }: {
  flow: string; tab: "otts" | "exceptions" | "pins"; summary?: Summary; children: ComponentChildren;
}): VNode {
  return (
    <Page title="Ocean" sentence={summary ? <Headline flow={flow} summary={summary} /> : <>&nbsp;</>}
      actions={<><FlowChoice kind="ocean" flow={flow} />{summary?.as_of && <Export flow={flow} />}</>}>
      <Tabs tabs={[
        { label: "OTTs", href: at.otts(flow), current: tab === "otts" },
        { label: "Exceptions", href: at.exceptions(flow), current: tab === "exceptions" },
        { label: "Pins", href: at.pins(flow), current: tab === "pins" },
      ]} />
      {children}
    </Page>
  );
}

function Frame({ flow, tab, query, children }: {
  flow: string; tab: "otts" | "exceptions"; query: URLSearchParams; children: ComponentChildren;
}): VNode {
  const summary = useLoad<Summary>(api(flow), LIVE).data, ofOtts = tab === "otts";
  const choice = ofOtts ? "standing" : "code", filters = filtersOf(query, choice);
  const changed = (change: Query): string => at[tab](flow, { ...filters, ...change });
  const counts: Record<string, number | undefined> = (summary && ofOtts ? listed(summary) : summary?.exceptions) ?? {};
  const labelOf = (key: string): string | undefined => (ofOtts ? STANDINGS[key as Standing].label : CAUSES[key]);
  const pills = Object.keys(ofOtts ? STANDINGS : CAUSES).filter((key) => counts[key] ?? key === filters[choice])
    .map((key) => ({ key, label: `${labelOf(key)} ${figure(counts[key] ?? 0)}` }));
  const box = (name: string, label: string, type?: "date"): VNode => (
    <Filter label={label} type={type} value={query.get(name)} addressOf={(typed) => changed({ [name]: typed })} />);
  return (
    <OceanPage flow={flow} tab={tab} summary={summary}>
      <Card flush>
        <div class="toolbar stack sieve">
          <Tabs pills tabs={[{ key: null, label: "All" }, ...pills].map(({ key, label }) => (
            { label, href: changed({ [choice]: key }), current: key === filters[choice] }))} />
          <div class="row">
            {ofOtts && box("id", "OTT id")}{box("vessel", "Vessel")}
            <span class="row soft grow">From {box("from", "From", "date")} to {box("to", "To", "date")}</span>
            {summary?.as_of && (
              <small class="faint">
                {summary.current ? <>As of <Time at={summary.as_of} /></> : "Counting new data…"}
              </small>
            )}
          </div>
        </div>
        {children}
      </Card>
    </OceanPage>
  );
}

function NoneSuch({ what, href }: { what: string; href: string }): VNode {
  return <Empty icon="search" title={`No such ${what}`}><a href={href}>Show all {what}.</a></Empty>;
}

function ofLines(title: string, cell: (line: Line, ott: Ott) => ComponentChildren, kind: "number" | "tight" = "number"):
Column<Ott> {
  return { title, kind, cell: (ott) => ott.lines.map((line) => <div>{cell(line, ott)}</div>) };
}

function loadedCell(line: Line, ott: Ott): VNode {
  const off = !ott.auto && ott.standing !== "nothing-loaded" && line.loaded !== (planned(line) ?? 0);
  return <strong class={off ? "toned warn" : ""}>{figure(line.loaded)}</strong>;
}

export function Otts({ params: { flow }, query }: ScreenProps<"flow">): VNode {
  const filters = filtersOf(query, "standing");
  const paged = usePaged<Ott>(withQuery(api(flow, "otts"), filters), LIVE);
  const columns: Column<Ott>[] = [
    { title: "OTT", cell: ({ id, operator, vessel }) => (
      <><a href={at.ott(flow, id)}>{id}</a><small>{operator} · {vessel}</small></>) },
    { title: "Passage", kind: "tight", cell: (ott) => (
      <>{ott.origin_site} → {ott.destination_site ?? "afloat"}<small>{day(ott.time)}</small></>) },
    { title: "Standing", cell: (ott) => <span class="row standings"><Standings ott={ott} /></span> },
    ofLines("Type", (line) => line.equipment_type, "tight"),
    ofLines("Suggested", (line) => figure(line.suggested)),
    ofLines("Approved", (line) => figure(line.approved)),
    ofLines("Loaded", loadedCell),
    ofLines("Discharged", (line) => figure(line.discharged)),
  ];
  const empty = Object.values(filters).some(Boolean) ? <NoneSuch what="OTTs" href={at.otts(flow)} />
    : <Empty icon="ship" title="No OTTs yet">They appear here once plans, or schedules and moves, have arrived.</Empty>;
  return (
    <Frame flow={flow} tab="otts" query={query}>
      <PagedTable paged={paged} columns={columns} rowKey={({ id }) => id} empty={empty} />
    </Frame>
  );
}

export function Exceptions({ params: { flow }, query }: ScreenProps<"flow">): VNode {
  const filters = filtersOf(query, "code");
  const paged = usePaged<Group>(withQuery(api(flow, "exceptions"), filters), LIVE);
  const columns: Column<Group>[] = [
    { title: "Cause", cell: ({ id, code, message }) => (
      <><a href={at.group(flow, id)}>{CAUSES[code]}</a><small>{message}</small></>) },
    { title: "Vessel", kind: "tight", cell: ({ vessel }) => vessel || "–" },
    { title: "Site", kind: "tight", cell: ({ site }) => site },
    { title: "Day", kind: "tight", cell: ({ time }) => day(time) },
    { title: "Moves", kind: "number", cell: ({ id, moves }) => <a href={at.group(flow, id)}>{figure(moves)}</a> },
  ];
  const empty = Object.values(filters).some(Boolean) ? <NoneSuch what="exceptions" href={at.exceptions(flow)} />
    : <Empty icon="good" title="No exceptions">Moves that match no call or lack their other half appear here.</Empty>;
  return (
    <Frame flow={flow} tab="exceptions" query={query}>
      <PagedTable paged={paged} columns={columns} rowKey={({ id }) => id} empty={empty} />
    </Frame>
  );
}

const PIN_STATES: Record<StoredPin["state"], Mark & { why?: string }> = {
  applied: { label: "Applied", tone: "good" },
  waiting: { label: "Waiting", tone: "plain", why: "That end of the leg is not being matched." },
  "bad-pin": { label: "Bad pin", tone: "bad", why: "The call is not the vessel's, or is not after the origin." },
  "no-leg": { label: "No leg", tone: "warn", why: "No load fits its time." },
  sealed: { label: "Sealed", tone: "plain", why: "Its leg's figures no longer change." },
};

export function Pins({ params: { flow } }: ScreenProps<"flow">): VNode {
  const summary = useLoad<Summary>(api(flow), LIVE).data, paged = usePaged<StoredPin>(api(flow, "pins"), LIVE);
  const { mayOperate } = useSession();
  const takeOut = (pin: StoredPin): Promise<string> =>
    postPin(flow, pin, { load_time: pin.load_time, end: pin.end, call: "" }, pin.state === "sealed");
  const columns: Column<StoredPin>[] = [
    { title: "Container", kind: "tight", cell: (pin) => (
      <a href={at.box(flow, pin, { leg: pin.leg })}>{pin.container ?? `Delta ${pin.delta}`}</a>) },
    { title: "Loaded", kind: "tight", cell: ({ load_time }) => (
      /T.*[Z+-]/.test(load_time) ? <Time at={load_time} />
        : <>{day(load_time.slice(0, 10))} {load_time.slice(11, 16)}</>) },
    { title: "Pin", cell: ({ end, call }) => `${capital(end)} at call ${call}` },
    { title: "State", cell: ({ state }) => (
      <><Badge {...PIN_STATES[state]} /><small>{PIN_STATES[state].why}</small></>) },
    { title: "Source", cell: ({ file, line }) => <>{file}<small>Line {line}</small></> },
    { title: "", kind: "actions", cell: (pin) => mayOperate && (
      <ActionButton small action={() => takeOut(pin)}>Take the pin out</ActionButton>
    ) },
  ];
  const keyOf = ({ container, delta, load_time, end }: StoredPin): string => [container, delta, load_time, end].join();
  return (
    <OceanPage flow={flow} tab="pins" summary={summary}>
      <Card flush>
        <PagedTable paged={paged} columns={columns} rowKey={keyOf}
          empty={<Empty icon="pin" title="No pins">Calls that people choose for legs appear here.</Empty>} />
      </Card>
    </OceanPage>
  );
}

export function GroupScreen({ params: { flow, id } }: ScreenProps<"flow" | "id">): VNode {
  const paged = usePaged<Leg>(api(flow, "exceptions", id), LIVE), gone = paged.error?.status === 404;
  const group = paged.data?.items[0]?.exceptions[0], end = group?.end ?? "origin";
  const columns: Column<Leg>[] = [
    boxColumn(flow),
    { title: end === "origin" ? "Loaded" : "Discharged", kind: "tight", cell: (leg) => <MoveTime move={leg[end]} /> },
    { title: "Voyage", cell: (leg) => leg[end]?.voyage ?? "–" },
    { title: "Source", cell: (leg) => <>{leg[end]?.file}<small>Line {leg[end]?.line}</small></> },
    { title: "", kind: "actions", cell: (leg) => !leg[end]?.call && <Pin flow={flow} leg={leg} end={end} /> },
  ];
  const keyOf = (leg: Leg): string => at.box(flow, leg, { leg: timeOf(leg) });
  const trail = [{ label: "Ocean", href: at.otts(flow) }, { label: "Exceptions", href: at.exceptions(flow) }];
  return (
    <Page title={group ? `${CAUSES[group.code]} at ${group.site}` : "Exceptions"} trail={trail}
      sentence={group && !gone && `${count(group.moves, "move")} on ${day(group.time)}. ${group.message}`}>
      {gone ? <Notice tone="good">None of these moves is an exception of this kind any more.</Notice>
        : <Card flush><PagedTable paged={paged} columns={columns} rowKey={keyOf} /></Card>}
    </Page>
  );
}
