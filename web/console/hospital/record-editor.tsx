import type { VNode } from "preact";
import { Form, path, send } from "../../ui";
import type { Case } from "../types";

export interface RecordEditorProps {
  entry: Case;
  /** False for a viewer, for a delivery, and once the case has left the hospital. */
  editable: boolean;
}

/** A case's record. Saving it retries the case. */
export function RecordEditor({ entry, editable }: RecordEditorProps): VNode {
  const whole = new Blob([entry.body]).size === entry.body_size;
  if (!editable || !whole) return <pre tabIndex={0}>{entry.body}</pre>;
  const save = async ({ body = "" }: Record<string, string>): Promise<string> => {
    await send("PUT", path`cases/${entry.id}/body`, new Blob([body]));
    return "Saved, and queued again.";
  };
  return (
    <Form submit="Save and retry" action={save}>
      <textarea name="body" aria-label="Record" rows={12} wrap="off" spellcheck={false} defaultValue={entry.body} />
    </Form>
  );
}
