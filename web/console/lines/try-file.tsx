import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import {
  ActionButton, Button, Card, count, DropZone, Failure, go, Loading, Notice, path, Select, send, size, Table,
  withQuery,
} from "../../ui";
import { to } from "../links";
import { Item, State, sum, Tally, US, Whose } from "../parts";
import type { Flow, Preview } from "../types";
import { Outcome } from "./lists";

interface Upload {
  flow: string;
  file: File;
  /** On whose behalf an operator sends it. */
  partner?: string;
}

function upload<T>(route: "arrivals" | "preview", { flow, file, partner }: Upload): Promise<T> {
  return send<T>("POST", withQuery(path`flows/${flow}/${route}`, { name: file.name, partner }), file);
}

/** A chosen file, which is not sent until the button is pressed. */
export function ChosenFile({ flow, file, partner, onClear }: Upload & { onClear: () => void }): VNode {
  const sendIn = async (): Promise<string> => {
    go(to.arrival((await upload<{ id: number }>("arrivals", { flow, file, partner })).id));
    return "The file is safely stored.";
  };
  const actions = (
    <>
      <Button onClick={onClear}>Choose another</Button>
      <ActionButton kind="primary" icon="send" action={sendIn}>
        Send to {flow}{partner && ` as ${partner}`}
      </ActionButton>
    </>
  );
  return (
    <Card flush>
      <ul class="items"><Item icon="file" tone="info" title={file.name} actions={actions}>{size(file.size)}</Item></ul>
    </Card>
  );
}

function Result({ preview: { counts, messages, outputs, output_count, report } }: { preview: Preview }): VNode {
  const total = sum(Object.values(counts), (n) => n);
  return (
    <>
      <Notice tone={counts.hospital ? "warn" : "good"}>
        <strong>
          It holds {count(total, "message")}. {counts.hospital ? counts.hospital.toLocaleString() : "None"} would be
          refused, and {count(output_count, "delivery", "deliveries")} would go out.
        </strong> This was a trial on an empty store: nothing has been stored or sent.
      </Notice>
      <Card flush title="Messages" note={messages.length < total && "The first 50 in each state."}
        actions={<Tally counts={counts} />}>
        <Table rows={messages} rowKey={({ id }) => id} columns={[
          { title: "Message", cell: ({ key }) => key || <span class="faint">No reference</span> },
          { title: "Would be", cell: ({ state }) => <State state={state} /> },
          { title: "Notes", cell: (message) => <Outcome message={message} /> },
        ]} />
      </Card>
      {outputs.length > 0 && (
        <Card title="What would go out" note={outputs.length < output_count && `The first ${outputs.length}.`}>
          {outputs.map((output, i) => (
            <details open={i === 0}>
              <summary>
                {output.name} <Whose partner={output.partner} />
                {" "}<span class="faint">to {output.to} · {size(output.body_size)}</span>
              </summary>
              <pre tabIndex={0}>{output.body}</pre>
            </details>
          ))}
        </Card>
      )}
      <Card title="What the sender would be told"><pre class="prose" tabIndex={0}>{report}</pre></Card>
    </>
  );
}

function Trial({ flow, file, partner }: Upload): VNode {
  const [result, setResult] = useState<Preview | Error>();
  useEffect(() => {
    upload<Preview>("preview", { flow, file, partner }).then(setResult, setResult);
  }, [flow, file, partner]);
  if (!result) return <Loading />;
  return result instanceof Error ? <Failure error={result} /> : <Result preview={result} />;
}

export function TryFile({ flow: { name, partners } }: { flow: Flow }): VNode {
  const [file, setFile] = useState<File>(), [sender, setSender] = useState(US);
  const chosen = file && { flow: name, file, partner: sender === US ? undefined : sender };
  return (
    <>
      {partners.length > 0 && (
        <Select label="From" options={[US, ...partners]} value={sender} onChange={setSender}
          hint="A partner's file is read by its settings, has only its rights, and is shown to it." />
      )}
      {chosen ? <><ChosenFile {...chosen} onClear={() => setFile(undefined)} /><Trial key={sender} {...chosen} /></> : (
        <DropZone hint="You see first what it would do. Nothing is stored or sent until you say so." onFile={setFile} />
      )}
    </>
  );
}
