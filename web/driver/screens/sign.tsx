/** The last tab: what the customer signs for, their name and signature, and the end of the job. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  capture, countOf, extentOf, lacking, mustSignAgain, stateOf, strays, toSignFor, unsettled, validSignature,
} from "../core/draft";
import { linesOf } from "../core/plan";
import { endJob } from "./details";
import type { JobProps } from "./job";
import { Pad } from "./pad";
import { Button, Field, Note } from "./parts";
import { counted, extentText, kindOf } from "./words";

const LACKS = {
  items: "Check every item first.",
  signature: "It must be signed again. The job or its quantities changed after the signature.",
  signer: "Type the name of the person who signed.",
  proof: "Get a signature, or take a photo if nobody can sign.",
};

function Summary({ job, draft }: JobProps): VNode | null {
  const lines = linesOf(job);
  const left = unsettled(draft, lines).length;
  const extras = strays(draft, job);
  const exceptions = lines.filter((line) => stateOf(draft, line) === "exception").map((line) => countOf(draft, line)!);
  const extent = extentOf(draft.counts);
  if (lines.length + extras.length === 0) return null;
  if (left > 0) return <Note tone="warn">{counted(left, "item")} still to check. Do that before anyone signs.</Note>;
  if (exceptions.length + extras.length === 0) {
    return <Note tone="good">{counted(lines.length, "item")} {kindOf(job).done} in full</Note>;
  }
  return (
    <Note tone="warn">
      {extent !== "all" && <h3>{extentText(job, extent)}</h3>}
      {exceptions.map(({ of, quantity, reason }) => (
        <p key={of.key}><strong>{of.label}:</strong> {quantity} of {of.planned}, {reason}</p>))}
      {extras.map(({ of, quantity }) => <p key={of.key}><strong>{of.label}:</strong> {quantity}, not on this job</p>)}
    </Note>
  );
}

export function Sign(props: JobProps): VNode {
  const { book, job, draft } = props;
  const [tried, setTried] = useState(false);
  const lack = lacking(draft, job);
  const again = mustSignAgain(draft);
  const complaint = tried ? lack : again && "signature";
  const signedFor = toSignFor(draft);
  const unsign = (): void => capture(book, job, { signature: "", signer: "" });
  return (
    <>
      <main>
        <Summary {...props} />
        <Field label="Signed by" value={draft.signer} placeholder="Name" autocapitalize="words"
          onText={(signer) => capture(book, job, { signer })} />
        <Pad key={signedFor} value={validSignature(draft)}
          onChange={(signature) => capture(book, job, { signature, signedFor })} />
        <Field label="Note" value={draft.note} placeholder="Optional" onText={(note) => capture(book, job, { note })} />
      </main>
      {complaint && <div class="verdict"><Note tone="bad">{LACKS[complaint]}</Note></div>}
      <footer class="actions">
        {again && <Button onClick={unsign}>Nobody can sign</Button>}
        <Button look="finish" icon="check" onClick={() => (lack ? setTried(true) : endJob(props, "C"))}>
          Complete job
        </Button>
      </footer>
    </>
  );
}
