import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Button, Download, Form, Loaded, Notice, path, send, size, useLoad } from "../../ui";
import type { Case } from "../types";
import type { CaseRecord } from "./record";
import { FieldEditor } from "./record-fields";
import { TextEditor } from "./record-text";
import "./record.css";

interface RecordEditorProps {
  entry: Case;
  /** False for a viewer, for a delivery, and once the case has left the hospital. */
  editable: boolean;
}

const SAVED = "Saved, and queued again.";

function Replacement({ entry, editable, record }: RecordEditorProps & { record: CaseRecord }): VNode {
  const upload = (_: object, data: FormData): Promise<string> =>
    send("PUT", path`cases/${entry.id}/body`, data.get("file") as File).then(() => SAVED);
  return (
    <div class="stack">
      <Notice tone="info" action={<Download from={path`messages/${entry.id}/body`}>{size(record.size)}</Download>}>
        {record.obstacle} {editable && "Download it, correct it, and upload it here."}
      </Notice>
      {editable && (
        <Form submit="Upload and retry" action={upload}>
          <input type="file" name="file" aria-label="Corrected file" required />
        </Form>
      )}
    </div>
  );
}

function Editor({ entry, editable, record }: RecordEditorProps & { record: CaseRecord }): VNode {
  const [asText, setAsText] = useState(false);
  if (record.obstacle) return <Replacement entry={entry} editable={editable} record={record} />;
  const save = (edit: object): Promise<string> =>
    send("PUT", path`cases/${entry.id}/record`, { version: record.version, ...edit }).then(() => SAVED);
  const props = { record, editable, save };
  if (record.records.length === 0) return <TextEditor {...props} />;
  return (
    <div class="stack record-editor">
      {asText ? <TextEditor {...props} /> : <FieldEditor {...props} />}
      <div class={editable ? "beside-submit" : ""}>
        <Button kind="quiet" onClick={() => setAsText(!asText)}>{asText ? "Show as fields" : "Show as text"}</Button>
      </div>
    </div>
  );
}

/** A case's record. Saving it retries the case. */
export function RecordEditor({ entry, editable }: RecordEditorProps): VNode {
  // A retry changes the problems, so the record is read again whenever the case has changed.
  const target = path`cases/${entry.id}/record?since=${entry.since + entry.state + entry.cause}`;
  const load = useLoad<CaseRecord>(entry.type === "message" ? target : null);
  if (entry.type !== "message" || load.error?.status === 404) return <pre tabIndex={0}>{entry.body}</pre>;
  return (
    <Loaded load={load}>
      {(record) => <Editor key={record.version} entry={entry} editable={editable} record={record} />}
    </Loaded>
  );
}
