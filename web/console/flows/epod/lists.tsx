/** Conflicts, proofs and drivers. */
import type { VNode } from "preact";
import {
  Badge, Button, capital, Card, type Column, count, Download, Empty, LIVE, PagedTable, path, type Query,
  type ScreenProps, Tabs, Time, usePaged, withQuery,
} from "../../../ui";
import { useSession } from "../../session";
import type { Party } from "../../types";
import { Filter } from "../shared";
import { Frame } from "./frame";
import { SignOn } from "./sign-on";
import type { Day, Result } from "./types";
import { at, isUnsettled, outcomeOf } from "./words";

function resultColumns(flow: string): Column<Result>[] {
  return [
    { title: "Job", kind: "tight", cell: ({ id, job, load }) => (
      <><a href={at.proof(flow, id)}>{job}</a><small>Load {load}</small></>) },
    { title: "Driver", cell: ({ driver }) => driver },
    { title: "Reported", cell: (result) => <Badge {...outcomeOf(result)} /> },
    { title: "Received", kind: "tight", cell: ({ received }) => <Time at={received} /> },
  ];
}

export function Conflicts({ params: { flow } }: ScreenProps<"flow">): VNode {
  const paged = usePaged<Result>(path`flows/${flow}/results?conflicts=true`, LIVE);
  const sentence = ({ conflicts }: Day): string => (conflicts
    ? `${count(conflicts, "result does", "results do")} not fit the plan. The proof is kept, whichever way you settle.`
    : "No conflict is open.");
  const columns: Column<Result>[] = [
    ...resultColumns(flow),
    { title: "Conflict", cell: ({ conflict }) => capital(conflict ?? "") },
    { title: "", kind: "actions", cell: ({ id }) => <Button small href={at.proof(flow, id)}>Compare</Button> },
  ];
  const empty = (
    <Empty icon="good" title="Nothing to settle">
      A conflict arises when a driver ends a job that the office has changed, moved or cancelled meanwhile.
    </Empty>
  );
  return (
    <Frame flow={flow} tab="conflicts" sentence={sentence}>
      <Card flush><PagedTable paged={paged} columns={columns} rowKey={({ id }) => id} empty={empty} /></Card>
    </Frame>
  );
}

export function Proofs({ params: { flow }, query }: ScreenProps<"flow">): VNode {
  const job = query.get("job"), short = query.get("short") ? true : undefined;
  const paged = usePaged<Result>(withQuery(path`flows/${flow}/results`, { job, short }), LIVE);
  const narrowed = (change: Query): string => withQuery(at.tab(flow, "proofs"), { job, short, ...change });
  const columns: Column<Result>[] = [
    ...resultColumns(flow),
    { title: "Conflict", cell: (result) => (isUnsettled(result)
      ? <Badge tone="bad">Open</Badge> : <span class="faint">{result.conflict ? "Settled" : "–"}</span>) },
    { title: "", kind: "actions", cell: ({ id, outcome }) => (
      outcome !== "U" && <Download from={path`flows/${flow}/results/${id}/pdf`}>PDF</Download>) },
  ];
  const empty = short ? <Empty icon="search" title="No proof has goods short or refused" />
    : job ? <Empty icon="search" title={`The job ${job} has no proof`} />
      : <Empty icon="file" title="No proofs yet">Each job that a driver ends makes one.</Empty>;
  const kinds = [
    { label: "All", href: narrowed({ short: undefined }), current: !short },
    { label: "Short or refused", href: narrowed({ short: true }), current: !!short },
  ];
  return (
    <Frame flow={flow} tab="proofs" sentence={() => "What the drivers have reported, newest first."}>
      <Card flush>
        <div class="toolbar row">
          <div class="grow"><Tabs pills tabs={kinds} /></div>
          <Filter label="Job id" value={job} addressOf={(typed) => narrowed({ job: typed })} />
        </div>
        <PagedTable paged={paged} columns={columns} rowKey={({ id }) => id} empty={empty} />
      </Card>
    </Frame>
  );
}

export function Drivers({ params: { flow } }: ScreenProps<"flow">): VNode {
  const { mayOperate, mayAdminister } = useSession(), paged = usePaged<Party>(path`flows/${flow}/drivers`);
  const columns: (Column<Party> | false)[] = [
    { title: "Driver", cell: ({ name, disabled }) => (
      <span class="row"><strong>{name}</strong>{disabled && <Badge>Disabled</Badge>}</span>) },
    { title: "Added", cell: ({ created }) => <Time at={created} /> },
    mayOperate && { title: "", kind: "actions", cell: ({ name, disabled }) => (
      !disabled && <SignOn flows={[flow]} driver={name} />) },
  ];
  const empty = (
    <Empty icon="user" title="No drivers yet">
      {mayAdminister ? <a href="#/admin/users">Add a user</a> : "Ask an admin to add a user"} with the role driver.
    </Empty>
  );
  return (
    <Frame flow={flow} tab="drivers" sentence={() => "A driver signs on with a password, or by scanning a code."}>
      <Card flush><PagedTable paged={paged} columns={columns} rowKey={({ name }) => name} empty={empty} /></Card>
    </Frame>
  );
}
