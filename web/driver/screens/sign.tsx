/** The last tab: what the customer signs for, their name and signature, and the end of the job. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { capture, lacking, stateOf, unsettled } from "../core/draft";
import { linesOf } from "../core/plan";
import { endJob } from "./details";
import type { JobProps } from "./job";
import { Pad } from "./pad";
import { Button, Field, Note } from "./parts";
import { counted, kindOf } from "./words";

const LACKS = {
  items: "Check every item first.",
  signer: "Type the name of the person who signed.",
  proof: "Get a signature, or take a photo if nobody can sign.",
};

function Summary({ job, draft }: JobProps): VNode | null {
  const lines = linesOf(job);
  const left = unsettled(draft, lines).length;
  const exceptions = draft.counts.filter((count) => stateOf(draft, count.of) === "exception");
  if (lines.length === 0) return null;
  if (left > 0) return <Note tone="warn">{counted(left, "item")} still to check</Note>;
  if (exceptions.length === 0) {
    return <Note tone="good">{counted(lines.length, "item")} {kindOf(job).done} in full</Note>;
  }
  return (
    <Note tone="warn">
      {exceptions.map(({ of, quantity, reason }) => (
        <p key={of.key}><strong>{of.label}:</strong> {quantity} of {of.planned}, {reason}</p>))}
    </Note>
  );
}

export function Sign(props: JobProps): VNode {
  const { book, job, draft } = props;
  const [tried, setTried] = useState(false);
  const lack = lacking(draft, job);
  return (
    <>
      <main>
        <Summary {...props} />
        <Field label="Signed by" value={draft.signer} placeholder="Name" autocapitalize="words"
          onText={(signer) => capture(book, job, { signer })} />
        <Pad value={draft.signature} onChange={(signature) => capture(book, job, { signature })} />
        <Field label="Note" value={draft.note} placeholder="Optional" onText={(note) => capture(book, job, { note })} />
      </main>
      {tried && lack && <div class="verdict"><Note tone="bad">{LACKS[lack]}</Note></div>}
      <footer class="actions">
        <Button look="finish" icon="check" onClick={() => (lack ? setTried(true) : endJob(props, "C"))}>
          Complete job
        </Button>
      </footer>
    </>
  );
}
