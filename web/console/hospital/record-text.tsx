/** A body as text. The marks are painted on a copy that lies behind the text area. */
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Form } from "../../ui";
import type { EditorProps, PlacedProblem } from "./record";

const LINE_END = /\r\n|\r|\n/;

/** Each line that has an error, with the value marked if the error is about one. */
function markedLines(text: string, problems: PlacedProblem[]): Map<string, ComponentChildren> {
  const characters = [...text], lines = text.split(LINE_END), marked = new Map<string, ComponentChildren>();
  for (const { at, severity } of problems) {
    const line = lines[(at?.line ?? 0) - 1];
    if (!at || line === undefined || severity !== "error") continue;
    const start = at.start ?? 0;
    const before = characters.slice(0, start).join("").split(LINE_END).at(-1) ?? "";
    const end = before.length + characters.slice(start, start + (at.length ?? 0)).join("").length;
    marked.set(`${at.line}:${line}`, <>{before}<mark>{line.slice(before.length, end)}</mark>{line.slice(end)}</>);
  }
  return marked;
}

export function TextEditor({ record, editable, save }: EditorProps): VNode {
  const original = record.text ?? "";
  const [text, setText] = useState(original);
  const [marked] = useState(() => markedLines(original, record.problems));
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const first = frame.current?.querySelector<HTMLElement>("mark");
    if (first) frame.current?.scrollTo(0, (first.parentElement?.offsetTop ?? 0) - 120);
  }, []);

  const editor = (
    <div class="source" ref={frame}>
      <div>
        <div aria-hidden="true">
          {text.split(LINE_END).map((line, i) => <div>{marked.get(`${i + 1}:${line}`) ?? line}</div>)}
        </div>
        <textarea aria-label="Record" spellcheck={false} readOnly={!editable} defaultValue={original}
          onInput={(event) => setText(event.currentTarget.value)} />
      </div>
    </div>
  );
  // A text area turns every line end into LF.
  const saveText = (): Promise<string> =>
    save({ text: text === original ? text : text.replaceAll("\n", LINE_END.exec(original)?.[0] ?? "\n") });
  return editable ? <Form submit="Save and retry" action={saveText}>{editor}</Form> : editor;
}
