/** One OTT: why each line's L is what it is. */
import type { ComponentChildren, VNode } from "preact";
import {
  Badge, Card, type Column, count, Empty, Facts, list, LIVE, Loaded, Notice, Page, PagedTable, type ScreenProps, Tabs,
  Time, useLoad, usePaged, withQuery,
} from "../../../ui";
import { sum } from "../../parts";
import type { ExplainedLine, Leg, Line, Move, Ott } from "./types";
import { api, at, boxColumn, CAUSES, day, figure, MoveTime, planned, RULES, Standings, stay } from "./words";

export function sentenceOf({ lines, auto, standing, vessel, origin_site, destination_site }: Ott): string {
  const loaded = sum(lines, (line) => line.loaded), wanted = sum(lines, (line) => planned(line) ?? 0);
  const where = `on ${vessel} at ${origin_site}${destination_site ? ` for ${destination_site}` : ""}`;
  const start = `${count(loaded, "box is", "boxes are")} loaded ${where}`;
  if (auto) return `${start}, which no plan ${destination_site ? "covers" : "has room for"}.`;
  const by = (sign: number): number => sum(lines, (line) => Math.max(0, sign * (line.loaded - (planned(line) ?? 0))));
  const off = [-1, 1].filter(by).map((sign) => `${figure(by(sign))} ${sign < 0 ? "short" : "over"}`);
  const isOff = (loaded > 0 || standing === "short") && off.length > 0;
  return `${start}, against ${figure(wanted)} planned${isOff ? `: ${list(off)}` : ""}.`;
}

/** A line that is short may have lost boxes to other OTTs' surplus, and to exceptions. */
function leadsOf(line: ExplainedLine): { lack: number; others: ExplainedLine["elsewhere"]; unmatched: number } {
  const lack = (planned(line) ?? 0) - line.loaded;
  return {
    lack,
    others: lack > 0 ? line.elsewhere.filter(({ surplus }) => surplus > 0) : [],
    unmatched: lack > 0 ? sum(line.unmatched, ({ units }) => units) : 0,
  };
}

function Why({ flow, ott, line }: { flow: string; ott: Ott; line: ExplainedLine }): VNode {
  const { lack, others, unmatched } = leadsOf(line), afloat = line.loaded - line.discharged;
  const unseen = lack - sum(others, ({ surplus }) => surplus) - unmatched;
  const notes = [
    planned(line) === null ? !ott.auto && "The plan has no figure for this type."
      : lack < 0 && `That is ${figure(-lack)} more than planned.`,
    unseen > 0 &&
      `No move from this visit accounts for ${unseen === planned(line) ? "the" : "the other"} ${figure(unseen)}.`,
    lack > 0 && unseen < 0 && `It lacks only ${figure(lack)}, so not all of those were meant for it.`,
    afloat > 0 && `${count(afloat, "is", "are")} still afloat.`,
    line.sealed > 0 && `${count(line.sealed, "is", "are")} sealed, and no longer listed.`,
  ];
  const [group, ...more] = line.unmatched;
  return (
    <div class="grow">
      <h3>
        <a href={at.ott(flow, ott.id, { type: line.equipment_type })}>{figure(line.loaded)} loaded</a>
        {others.map(({ ott: id, surplus }) => <>, {figure(surplus)} went to <a href={at.ott(flow, id)}>{id}</a></>)}
        {unmatched > 0 && group && (
          <>, <a href={more.length > 0 ? at.exceptions(flow, { vessel: ott.vessel, from: group.time.slice(0, 10),
            to: more.at(-1)?.time.slice(0, 10) }) : at.group(flow, group.id)}>{figure(unmatched)} unmatched</a></>
        )}
      </h3>
      <p class="soft">
        {notes.filter(Boolean).join(" ") || (line.loaded > 0 && "All that were loaded have been discharged.")}
      </p>
      {others.map(({ ott: id, surplus, destination_site }) => (
        <small key={id}>
          <a href={at.ott(flow, id, { type: line.equipment_type })}>{count(surplus, "box", "boxes")}</a> from the same
          visit, {destination_site ? `discharged at ${destination_site}` : "still afloat"}, beyond any plan
        </small>
      ))}
      {unmatched > 0 && line.unmatched.map(({ id, units, code, site, time }) => (
        <small key={id}>
          <a href={at.group(flow, id)}>{count(units, "box", "boxes")}</a> at {site} on {day(time)}
          : {CAUSES[code]?.toLowerCase()}
        </small>
      ))}
    </div>
  );
}

function Figures({ line }: { line: Line }): VNode {
  const whole = Math.max(line.loaded, planned(line) ?? 0, 1);
  const share = (n: number): { width: string } => ({ width: `${(100 * n) / whole}%` });
  return (
    <div class="figures">
      <Facts facts={{ Suggested: figure(line.suggested), Approved: figure(line.approved), Loaded: figure(line.loaded),
        Discharged: figure(line.discharged) }} />
      <div class="gauge" aria-hidden="true">
        <i style={share(line.discharged)} /><i style={share(line.loaded - line.discharged)} />
      </div>
    </div>
  );
}

function endCells(move: Move | null, absent: string): ComponentChildren {
  if (!move?.call) return <span class="faint">{move ? `No call fits ${move.site}` : absent}</span>;
  return (
    <>
      <span class="row">{move.call.site}{move.rule && move.rule !== "site" && <Badge {...RULES[move.rule]} />}</span>
      <small><MoveTime move={move} /> · call {move.call.id}</small>
    </>
  );
}

function Legs({ flow, ott, type }: { flow: string; ott: Ott; type: string | null }): VNode {
  const paged = usePaged<Leg>(withQuery(api(flow, "otts", ott.id, "legs"), { type, limit: 20 }), LIVE);
  const columns: Column<Leg>[] = [
    boxColumn(flow),
    { title: "Loaded", cell: ({ origin }) => endCells(origin, "") },
    { title: "Discharged", cell: ({ destination }) => endCells(destination, "Afloat") },
  ];
  const pills = [null, ...ott.lines.map((line) => line.equipment_type)].map((one) => (
    { label: one ?? "All", href: at.ott(flow, ott.id, { type: one }), current: one === type }));
  return (
    <Card flush title="Containers" note="Open one to see why it counts here, or to pin another call."
      actions={ott.lines.length > 1 && <Tabs pills tabs={pills} />}>
      <PagedTable paged={paged} columns={columns} rowKey={({ number }) => number ?? 0}
        empty={<Empty icon="box" title="No containers to list" />} />
    </Card>
  );
}

function History({ flow, id }: { flow: string; id: string }): VNode {
  type Change = { id: number; time: string; words: string };
  const paged = usePaged<Change>(withQuery(api(flow, "otts", id, "history"), { limit: 10 }), LIVE, "older");
  const columns: Column<Change>[] = [
    { title: "When", kind: "tight", cell: ({ time }) => <Time at={time} /> },
    { title: "Change", cell: ({ words }) => words },
  ];
  return (
    <Card flush title="History">
      <PagedTable paged={paged} columns={columns} rowKey={(change) => change.id}
        empty={<Empty icon="clock" title="No changes are recorded" />} />
    </Card>
  );
}

function Lines({ flow, ott }: { flow: string; ott: Ott<ExplainedLine> }): VNode {
  const { call, vessel } = ott;
  return (
    <Card flush>
      <ul class="items">
        {ott.lines.map((line) => (
          <li class="ott-line" key={line.equipment_type}>
            <h2>{line.equipment_type}</h2><Why flow={flow} ott={ott} line={line} /><Figures line={line} />
          </li>
        ))}
        <li>
          <Facts facts={{
            Operator: ott.operator,
            ...(ott.owner && { "Planned by": ott.owner }),
            Vessel: <a href={at.otts(flow, { vessel })}>{vessel}</a>,
            "Load date": day(ott.time),
            "Origin call": call ? `${call.id} at ${call.site}` : "Not found",
            ...(call && { Stay: stay(call) }),
          }} />
        </li>
      </ul>
    </Card>
  );
}

export function OttScreen({ params: { flow, id }, query }: ScreenProps<"flow" | "id">): VNode {
  const load = useLoad<Ott<ExplainedLine>>(api(flow, "otts", id), LIVE), gone = load.error?.status === 404;
  const data = gone ? undefined : load.data;
  const badge = data && (
    <><Standings ott={data} />{data.mismatched && <Badge>Flagged mismatched</Badge>}</>);
  return (
    <Page title={id} trail={[{ label: "Ocean", href: at.otts(flow) }]} badge={badge}
      sentence={data && sentenceOf(data)}>
      {gone ? (
        <Notice tone="info">There is no such OTT now. It may have been cancelled, or have lost its last box.</Notice>
      ) : (
        <Loaded load={load}>{(ott) => (
          <>
            {ott.standing === "no-call" && (
              <Notice tone="warn">
                No call of {ott.vessel} at or near {ott.origin_site} fits its load date, so no box can count on it.
                Check the plan and the schedule.
              </Notice>
            )}
            <Lines flow={flow} ott={ott} />
            <Legs flow={flow} ott={ott} type={query.get("type")} />
          </>
        )}</Loaded>
      )}
      {(gone || data) && <History flow={flow} id={id} />}
    </Page>
  );
}
