/** What a driver reported of one job. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  apiUrl, Badge, Button, Card, count, Dialog, Facts, Icon, LIVE, Loaded, type Mark, Page, path, type ScreenProps, Time,
  useLoad,
} from "../../../ui";
import { Conflict } from "./conflict";
import { GoodsTable, isException, linesOf } from "./goods";
import type { Proof, ResultInDetail } from "./types";
import { at, isUnsettled, jobShown, outcomeOf, trailToBoard, TYPES } from "./words";

const CONFLICT: Mark = { tone: "bad", label: "Conflict" };

/** A phone may send anything as its time. */
function endedAt({ device_time, received }: Proof): string {
  return isNaN(Date.parse(device_time)) ? received : device_time;
}

function Outcome({ result }: { result: ResultInDetail }): VNode {
  const { proof, goods } = result, job = jobShown(result), { done } = TYPES[job?.type ?? "D"];
  const time = <Time at={endedAt(proof)} />, exceptions = linesOf(job, proof.items).filter(isException).length;
  if (proof.outcome === "U") {
    return <>The office ended or took away the job before the driver had finished. This proves nothing.</>;
  }
  if (proof.outcome === "X") return <>Not {done.toLowerCase()} at {time}{proof.reason && `: ${proof.reason}`}.</>;
  if (goods === "refused") return <>Not {done.toLowerCase()} at {time}: all goods refused or missing.</>;
  return (
    <>
      {done} at {time}{exceptions > 0 && `, with ${count(exceptions, "exception")}`}.
      {proof.signature && proof.signed_by && ` Signed by ${proof.signed_by}.`}
    </>
  );
}

function Position({ position }: Pick<Proof, "position">): VNode {
  if (!position) return <span class="faint">Not given</span>;
  const { latitude, longitude } = position;
  return (
    <a href={`https://www.openstreetmap.org/?mlat=${latitude}&mlon=${longitude}&zoom=17`} target="_blank"
      rel="noreferrer" title="Open in OpenStreetMap">{latitude.toFixed(5)}, {longitude.toFixed(5)}</a>
  );
}

function Photos({ target, result: { proof, missing_photos } }: { target: string; result: ResultInDetail }): VNode {
  const [large, setLarge] = useState<string>();
  const image = (digest: string): VNode =>
    <img src={apiUrl(`${target}/photos/${digest}`)} alt={`Photo ${proof.photos.indexOf(digest) + 1}`} />;
  const photos = proof.photos.map((digest) => (missing_photos.includes(digest)
    ? <span class="faint"><Icon name="clock" />Not received</span>
    : <button type="button" onClick={() => setLarge(digest)}>{image(digest)}</button>));
  return (
    <Card title="Photos">
      {photos.length > 0 ? <div class="photos">{photos}</div> : <p class="faint">The driver took none.</p>}
      {large && (
        <Dialog title={`A photo of ${proof.job}`} onClose={() => setLarge(undefined)}>
          <div class="stack photo">
            {image(large)}
            <div class="row end"><Button onClick={() => setLarge(undefined)}>Close</Button></div>
          </div>
        </Dialog>
      )}
    </Card>
  );
}

function Evidence({ flow, target, result }: { flow: string; target: string; result: ResultInDetail }): VNode {
  const { proof } = result, job = jobShown(result);
  const facts = {
    Load: <a href={at.load(flow, proof.load, result.now?.date)}>{proof.load}</a>,
    Driver: proof.driver,
    Vehicle: result.vehicle || "–",
    "Time on the phone": <Time at={endedAt(proof)} />,
    Received: <Time at={proof.received} />,
    Position: <Position position={proof.position} />,
    ...(job?.service && { [`Service ${job.service.id}`]: job.service.description ?? "–" }),
  };
  return (
    <>
      <Card title={job?.name ?? "The job"} note={job?.address}><Facts facts={facts} /></Card>
      {proof.outcome !== "X" && proof.reason && (
        <Card title="The driver's note"><p class="instructions">{proof.reason}</p></Card>
      )}
      {linesOf(job, proof.items).length > 0 && (
        <Card flush title="Goods"><GoodsTable job={job} items={proof.items} /></Card>
      )}
      <div class="evidence">
        <Card title="Signature">
          {proof.signature
            ? <img class="signature" src={`data:image/png;base64,${proof.signature}`} alt="The signature" />
            : <p class="faint">Nobody signed.</p>}
          {proof.signed_by && <p>{proof.signed_by}</p>}
        </Card>
        <Photos target={target} result={result} />
      </div>
    </>
  );
}

export function ProofScreen({ params: { flow, id } }: ScreenProps<"flow" | "id">): VNode {
  const target = path`flows/${flow}/results/${id}`, load = useLoad<ResultInDetail>(target, LIVE), { data } = load;
  const open = data && isUnsettled(data);
  const list = { label: open ? "Conflicts" : "Proofs", href: at.tab(flow, open ? "conflicts" : "proofs") };
  return (
    <Page title={data?.proof.job ?? "Proof"} trail={[...trailToBoard(flow), list]}
      badge={data && <Badge {...open ? CONFLICT : outcomeOf({ outcome: data.proof.outcome, goods: data.goods })} />}
      sentence={data && <Outcome result={data} />}
      actions={data && data.proof.outcome !== "U" && (
        <a class="button" href={apiUrl(`${target}/pdf`)} download><Icon name="download" />Download PDF</a>
      )}>
      <Loaded load={load}>{(result) => (
        <>
          {open && <Conflict flow={flow} result={result} />}
          <Evidence flow={flow} target={target} result={result} />
          {result.settled && <Conflict flow={flow} result={result} />}
        </>
      )}</Loaded>
    </Page>
  );
}
