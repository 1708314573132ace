/** A result that does not fit the plan: both sides, and the office's decision. */
import type { ComponentChildren, VNode } from "preact";
import { Badge, capital, Card, type Column, DialogButton, type Mark, path, send, Table, Time } from "../../../ui";
import { useSession } from "../../session";
import { same } from "./changes";
import { type Line, linesOf } from "./goods";
import type { Job, PlacedJob, ResultInDetail } from "./types";
import { at, folded, jobShown, outcomeOf, OUTCOMES, STATUSES, TYPES } from "./words";

interface Props {
  flow: string;
  result: ResultInDetail;
}

interface Row {
  key?: string;
  name: string;
  reported?: ComponentChildren;
  then?: ComponentChildren;
  now?: ComponentChildren;
  /** Whether the job now differs from either of the others. */
  differs: boolean;
}

const DETAILS: Record<string, (job: Job) => string | undefined> = {
  Job: ({ type, name }) => [TYPES[type].noun, name].filter(Boolean).join(" for "),
  Address: ({ address }) => address,
  "Time window": ({ window }) => window,
  Phone: ({ phone }) => phone,
  Instructions: ({ instructions }) => instructions,
  Service: ({ service }) => service && [service.id, service.description].join(" "),
};

function standing({ status, failed }: PlacedJob): Mark {
  return failed ? OUTCOMES.X : STATUSES[status];
}

function goodsRows(result: ResultInDetail): Row[] {
  const { proof, now } = result, then = linesOf(jobShown(result), proof.items), present = linesOf(now?.job ?? null);
  const words = (line?: Line): string => [line?.code, line?.description].filter(Boolean).join(" · ");
  const amount = (line?: Line): string | undefined => line && `${line.planned ?? (line.kind === "container" ? 1 : "")}`;
  const lines = [...then, ...present.filter(({ key }) => !then.some((line) => line.key === key))];
  return lines.map((line) => {
    const { key, item, kind } = line, later = present.find((one) => one.key === key);
    const was = amount(then.find((one) => one.key === key));
    const is = later && words(later) !== words(line) ? `${amount(later)} of ${words(later)}` : amount(later);
    const missed = proof.outcome === "C" && kind !== "container" && proof.items.length > 0 && !same(item?.quantity, is);
    return {
      key, name: words(line), then: was, now: is, differs: was !== is || missed,
      reported: [item?.quantity, item?.reason].filter((part) => part || part === 0).join(": "),
    };
  });
}

function rowsOf({ flow, result }: Props): Row[] {
  const { proof, goods, now } = result, shown = jobShown(result);
  const link = (load?: string): ComponentChildren => load && <a href={at.load(flow, load, now?.date)}>{load}</a>;
  const details = Object.entries(DETAILS).map(([name, of]): Row => {
    const then = shown && of(shown), is = now && of(now.job);
    return { name, then, now: is, differs: !same(then, is) };
  });
  return [
    { name: "Status", reported: <><Badge {...outcomeOf({ outcome: proof.outcome, goods })} /> {proof.reason}</>,
      now: now ? <Badge {...standing(now)} /> : "No such job", differs: proof.outcome !== now?.status },
    { name: "Load", reported: link(proof.load), now: link(now?.load) || "On no load",
      differs: proof.load !== now?.load },
    { name: "Driver", reported: proof.driver, now: now?.driver, differs: folded(proof.driver) !== folded(now?.driver) },
    ...details.filter(({ then, now: is }) => then || is),
    ...goodsRows(result).filter(({ differs }) => differs),
  ];
}

function Settle({ flow, result: { id, proof, now } }: Props): VNode {
  const settle = (apply: boolean) => (): Promise<string> =>
    send("POST", path`flows/${flow}/results/${id}/settle`, { apply }).then(() => "Settled the conflict.");
  const stays = now ? `stays ${standing(now).label.toLowerCase()}` : "stays unknown";
  const outcome = OUTCOMES[proof.outcome].label.toLowerCase();
  return (
    <>
      <DialogButton text="Keep the job as it is" title={`Keep ${proof.job} as it is?`} submit="Keep it"
        action={settle(false)}>
        <p>The job {stays}. The driver's proof is kept.</p>
      </DialogButton>
      {now && (
        <DialogButton text="Apply the driver's outcome" look={{ kind: "primary" }} submit="Apply it"
          title={`Mark ${proof.job} as ${outcome}?`} action={settle(true)}>
          <p>The job is {outcome}, as {proof.driver} reported. Its plan and its load stay as they are now.</p>
        </DialogButton>
      )}
    </>
  );
}

export function Conflict(props: Props): VNode {
  const { conflict, settled, proof, job_seen } = props.result, { mayOperate } = useSession();
  const note = settled ? `Settled: ${settled}.` : (
    <>
      What differs is marked.
      {Date.parse(proof.plan_stamp) > 0 && <> The phone had the plan of <Time at={proof.plan_stamp} />.</>}
    </>
  );
  const columns: Column<Row>[] = [
    { title: "", cell: ({ name }) => name },
    { title: "The driver reported", cell: ({ reported }) => reported },
    { title: job_seen ? "The job that the driver saw" : "The job when that came", cell: ({ then }) => then },
    { title: "The job now", cell: ({ now, differs }) => (differs ? <mark>{now || "None"}</mark> : now) },
  ];
  return (
    <Card flush title={capital(conflict ?? "")} note={note}
      actions={mayOperate && !settled && <Settle {...props} />}>
      <div class="sides">
        <Table columns={columns} rows={rowsOf(props)} rowKey={({ key, name }) => key ?? name} />
      </div>
    </Card>
  );
}
