import type { VNode } from "preact";
import {
  capital, Card, count, Download, LIVE, Loaded, Notice, Page, path, type ScreenProps, Sentence, Table, Time, useLoad,
} from "../../ui";
import { to } from "../links";
import { Problems, State, Whose } from "../parts";
import { useSession } from "../session";
import type { Case } from "../types";
import { useGroup } from "./groups";
import { RecordEditor } from "./record-editor";
import { AddCode, ApplyAnyway, Discard, Give, Retry } from "./repairs";

const OUTCOMES = {
  waiting: "It is queued again.",
  held: "It is queued again, behind an earlier case.",
  done: "It has left the hospital, and was handled.",
  delivered: "It has left the hospital, and was delivered.",
  filtered: "It has left the hospital, and there was nothing to send.",
  discarded: "It was discarded.",
};

function Cause({ entry }: { entry: Case }): VNode {
  const { flow, code, detail, problems, held } = entry, { mayOperate } = useSession();
  const group = useGroup({ flow, code: code ?? "", detail: detail ?? "" });
  return (
    <Card title="What is wrong" actions={group && mayOperate && <AddCode small group={group} />}>
      {problems.length > 0 ? <Problems problems={problems} /> : <p><Sentence text={entry.cause ?? ""} /></p>}
      {group && group.count > 1 && (
        <p><a href={to.group(group)}>{count(group.count - 1, "other case has", "other cases have")} this cause.</a></p>
      )}
      {held > 0 && (
        <Notice tone="warn">
          <a href={to.search(entry.key)}>{count(held, "later one is", "later ones are")} held behind it</a>, to keep
          their order.
        </Notice>
      )}
    </Card>
  );
}

/** The lines of `text` that `other` does not have. */
function linesOnlyIn(text: string, other: string): string[] {
  const others = new Set(other.split(/\r?\n/));
  return text.split(/\r?\n/).filter((line) => line && !others.has(line));
}

function History({ entry: { history, body, original } }: { entry: Case }): VNode {
  return (
    <Card flush title="Who changed what">
      <Table rows={history} rowKey={(act) => history.indexOf(act)} columns={[
        { title: "When", cell: ({ time }) => <Time at={time} seconds /> },
        { title: "Who", cell: ({ who }) => who },
        { title: "What", cell: ({ action }) => capital(action) },
      ]} />
      {original !== undefined && (
        <pre class="changes" tabIndex={0} aria-label="Lines that differ from the original">
          {linesOnlyIn(original, body).map((line) => <del class="bad">{line}</del>)}
          {linesOnlyIn(body, original).map((line) => <ins class="good">{line}</ins>)}
        </pre>
      )}
    </Card>
  );
}

function Details({ entry }: { entry: Case }): VNode {
  const isMessage = entry.type === "message", open = entry.state === "hospital";
  const body = isMessage ? path`messages/${entry.id}/body` : path`deliveries/${entry.id}/body`;
  const downloads = (
    <>
      {entry.original !== undefined && <Download from={`${body}?original=true`}>Original</Download>}
      <Download from={body} />
    </>
  );
  return (
    <>
      {open && <Cause entry={entry} />}
      <Card title={isMessage ? "The record" : "What was to be sent"} note={entry.file} actions={downloads}>
        <RecordEditor entry={entry} editable={useSession().mayOperate && isMessage && open} />
      </Card>
      {entry.history.length > 0 && <History entry={entry} />}
    </>
  );
}

function Verdict({ entry: { id, type, state, since } }: { entry: Case }): VNode {
  return (
    <>
      {state !== "hospital" ? OUTCOMES[state] : (
        <>{type === "message" ? "It could not be used" : "Its receiver refused it"}, and has waited
          since <Time at={since} />.</>
      )}
      {type === "message" && <> <a href={to.message(id)}>See its timeline</a></>}
    </>
  );
}

export function CaseScreen({ params: { id } }: ScreenProps<"id">): VNode {
  const load = useLoad<Case>(path`cases/${id}`, LIVE / 3), entry = load.data, cases = { ids: [Number(id)] };
  const mayRepair = useSession().mayOperate && entry?.state === "hospital";
  const retry = entry?.overridable ? <ApplyAnyway id={entry.id} cause={entry.cause ?? ""} />
    : <Retry cases={cases} n={1} />;
  const flow = entry ? [{ label: entry.flow, href: to.hospital(entry.flow) }] : [];
  return (
    <Page title={entry?.key || `Case ${id}`} trail={[{ label: "Hospital", href: to.hospital() }, ...flow]}
      badge={entry && <><State state={entry.state} /><Whose partner={entry.partner} /></>}
      sentence={entry && <Verdict entry={entry} />}
      actions={mayRepair && <><Discard cases={cases} n={1} />{retry}<Give cases={cases} n={1} of={entry} /></>}>
      <Loaded load={load}>{(one) => <Details entry={one} />}</Loaded>
    </Page>
  );
}
