/** One container or delta: what its moves said, and the calls that they were matched to. */
import type { VNode } from "preact";
import {
  Badge, Button, capital, Card, type Column, count, Empty, type Listing, LIVE, Loaded, Notice, Page, type ScreenProps,
  Sentence, Table, useLoad,
} from "../../../ui";
import { to } from "../../links";
import { Pin } from "./pin";
import type { Call, End, LeftOut, Leg, Move } from "./types";
import { api, at, CAUSES, MoveTime, RULES, stay, timeOf, voyageOf } from "./words";

const HOUR = 3600e3;

function span(time: number): string {
  return time < 48 * HOUR ? count(Math.ceil(time / HOUR), "hour") : count(Math.round(time / 24 / HOUR), "day");
}

/** As the rules measure it: from the actual stay, or else the planned one plus the vessel's delay. */
function distance(move: Move, call: Call): string {
  const delay = call.actual_arrival ? 0 : move.hours_late * HOUR, time = Date.parse(move.time) - delay;
  const early = Date.parse(call.actual_arrival ?? call.arrival) - time - (move.date ? 24 * HOUR : 0);
  const gap = Math.max(early, time - Date.parse(call.actual_departure ?? call.departure));
  const start = delay > 0 ? `With the vessel about ${span(delay)} late, the move` : "The move";
  return `${start} is ${gap < HOUR ? "within" : `${span(gap)} ${early > 0 ? "before" : "after"}`} that stay.`;
}

function CallFacts({ call, move, end }: { call: Call; move: Move; end: End }): VNode {
  const voyage = voyageOf(call, end);
  return (
    <dd>
      <strong>{call.site}</strong> · call {call.id}{voyage && ` · voyage ${voyage}`}
      {call.owner && ` · from ${call.owner}`}
      <small>{stay(call)}</small><small>{distance(move, call)}</small>
    </dd>
  );
}

function Half({ flow, leg, end }: { flow: string; leg: Leg; end: End }): VNode {
  const move = leg[end], title = end === "origin" ? "Load" : "Discharge";
  const faults = leg.exceptions.filter((group) => group.end === end);
  return (
    <section class="stack">
      <div class="row"><h3 class="grow">{title}</h3><Pin flow={flow} leg={leg} end={end} /></div>
      {faults.map(({ id, code, message }) => (
        <Notice key={id} tone="warn"><a href={at.group(flow, id)}>{CAUSES[code]}</a>. {message}</Notice>
      ))}
      {!move ? <p class="faint">No {title.toLowerCase()} has been reported.</p> : (
        <dl>
          <dt>The move said</dt>
          <dd>
            <strong>{move.site}</strong> · {move.voyage ? `voyage ${move.voyage}` : "no voyage"}
            <small><MoveTime move={move} /> · {move.file}, line {move.line}</small>
            {move.owner && <small>It belongs to {move.owner}.</small>}
          </dd>
          <dt>Call chosen</dt>
          {move.call ? <CallFacts call={move.call} move={move} end={end} /> : <dd class="faint">None</dd>}
          {move.rule && (
            <>
              <dt>Rule</dt>
              <dd><Badge {...RULES[move.rule]} /><small>{RULES[move.rule].why}</small></dd>
              <dt>Runner-up</dt>
              {move.runner_up ? <CallFacts call={move.runner_up} move={move} end={end} />
                : <dd class="faint">No other call was a candidate.</dd>}
            </>
          )}
        </dl>
      )}
    </section>
  );
}

function passage({ origin, destination }: Leg): string {
  const site = (move: Move | null, absent: string): string => move?.call?.site ?? move?.site ?? absent;
  return `${site(origin, "Unknown")} → ${site(destination, "afloat")}`;
}

function Counted({ flow, leg: { ott, destination } }: { flow: string; leg: Leg }): VNode {
  if (!ott) return <>counts on no OTT</>;
  return <>counts in {destination?.call ? "L and D" : "L"} on <a href={at.ott(flow, ott)}>{ott}</a></>;
}

/** Of the first of `legs`, which is the latest unless one was `asked` for. */
export function LegSentence({ flow, legs, asked }: { flow: string; legs: Leg[]; asked?: boolean }): VNode | null {
  const [leg] = legs;
  if (!leg) return null;
  return (
    <>
      {legs.length > 1 ? `${asked ? "One" : "The latest"} of its ${legs.length} legs` : "Its one leg"}, {passage(leg)}
      {leg.vessel && ` on ${leg.vessel}`}, <Counted flow={flow} leg={leg} />.
    </>
  );
}

function LeftOutMoves({ moves }: { moves: LeftOut[] }): VNode {
  const columns: Column<LeftOut>[] = [
    { title: "Move", kind: "tight", cell: (move) => (
      <>{capital(move.move)} at {move.site}<small>{move.vessel}</small></>) },
    { title: "When", kind: "tight", cell: (move) => <MoveTime move={move} /> },
    { title: "Why", cell: ({ why }) => <Sentence text={why} /> },
    { title: "Source", cell: ({ file, line }) => <>{file}<small>Line {line}</small></> },
  ];
  return (
    <Card flush title="Moves that are left out">
      <Table rows={moves} columns={columns} rowKey={(move) => moves.indexOf(move)} />
    </Card>
  );
}

function BoxScreen({ params: { flow, name }, query, kind }: ScreenProps<"flow" | "name"> & {
  kind: "containers" | "deltas";
}): VNode {
  const load = useLoad<Listing<Leg> & { left_out?: LeftOut[] }>(api(flow, kind, name), LIVE);
  const leftOut = load.data?.left_out ?? [];
  const isAsked = (leg: Leg): boolean => timeOf(leg) === query.get("leg");
  const items = [...load.data?.items ?? []].sort((a, b) => Number(isAsked(b)) - Number(isAsked(a)));
  return (
    <Page title={kind === "deltas" ? `Delta ${name}` : name} trail={[{ label: "Ocean", href: at.otts(flow) }]}
      sentence={items.length === 0 && leftOut.length > 0 ? "It has no legs to list, for the reasons below."
        : <LegSentence flow={flow} legs={items} asked={items.some(isAsked)} />}
      actions={<Button icon="search" href={to.search(name)}>Find its files</Button>}>
      <Loaded load={load}>{() => (items.length === 0 && leftOut.length === 0 ? (
        <Card flush>
          <Empty icon="box" title="It has no legs">
            Its moves may be cancelled, sealed or still to come, or its cargo may not be of the kind that counts.
          </Empty>
        </Card>
      ) : items.map((leg) => (
        <Card flush key={`${timeOf(leg)} ${leg.delta && leg.ott}`} title={passage(leg)}
          note={<>
            {leg.units > 1 && `${leg.units} × `}{leg.equipment_type} of {leg.operator}
            {leg.vessel && ` on ${leg.vessel}`} · <Counted flow={flow} leg={leg} />
          </>}>
          <div class="leg">
            <Half flow={flow} leg={leg} end="origin" /><Half flow={flow} leg={leg} end="destination" />
          </div>
        </Card>
      )))}</Loaded>
      {leftOut.length > 0 && <LeftOutMoves moves={leftOut} />}
    </Page>
  );
}

export function ContainerScreen(props: ScreenProps<"flow" | "name">): VNode {
  return <BoxScreen {...props} kind="containers" />;
}

export function DeltaScreen(props: ScreenProps<"flow" | "name">): VNode {
  return <BoxScreen {...props} kind="deltas" />;
}
