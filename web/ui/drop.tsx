import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./icon";

/** Takes one file, dropped on it or chosen. */
export function DropZone({ hint, onFile }: { hint: string; onFile: (file: File) => void }): VNode {
  const [over, setOver] = useState(false);
  const hover = (event: DragEvent): void => {
    event.preventDefault();
    setOver(event.type === "dragover");
    const file = event.type === "drop" && event.dataTransfer?.files[0];
    if (file) onFile(file);
  };
  const choose = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    if (input.files?.[0]) onFile(input.files[0]);
    input.value = ""; // So that the same file can be chosen again.
  };
  return (
    <label class={`empty drop ${over ? "over" : ""}`} onDragOver={hover} onDragLeave={hover} onDrop={hover}>
      <input type="file" onChange={choose} />
      <Icon name="upload" />
      <h3>Drop a file here, or <u>choose one</u></h3>
      <p>{hint}</p>
    </label>
  );
}
