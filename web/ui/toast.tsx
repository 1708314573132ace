import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Icon } from "./icon";

interface Toast {
  text: string;
  tone: "good" | "bad";
}

let show: ((toast: Toast) => void) | undefined;

/** Good news goes by itself. Bad news stays until it is dismissed. */
export function toast(text: string, tone: Toast["tone"] = "good"): void {
  show?.({ text, tone });
}

export function Toasts(): VNode {
  const [toasts, setToasts] = useState<Toast[]>([]);
  const dismiss = (gone: Toast): void => setToasts((all) => all.filter((one) => one !== gone));
  useLayoutEffect(() => {
    show = (added) => {
      setToasts((all) => [...all.slice(-2), added]);
      if (added.tone === "good") setTimeout(() => dismiss(added), 6000);
    };
  }, []);
  return (
    <div class="toasts" role="status">
      {toasts.map((one) => (
        <div class={`toast ${one.tone}`} key={one}>
          <Icon name={one.tone === "good" ? "good" : "alert"} />
          <span>{one.text}</span>
          <button class="button quiet small" aria-label="Dismiss" onClick={() => dismiss(one)}>
            <Icon name="close" />
          </button>
        </div>
      ))}
    </div>
  );
}
