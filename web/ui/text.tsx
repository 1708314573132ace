/** Numbers and times as their reader writes them, in the reader's zone. */
import type { VNode } from "preact";

export function count(n: number, one: string, many = `${one}s`): string {
  return `${n.toLocaleString()} ${n === 1 ? one : many}`;
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function list(items: string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}

export function size(bytes: number): string {
  if (bytes < 1000) return count(bytes, "byte");
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** "08:14" today, and with its date on any other day. */
export function when(iso: string, seconds = false): string {
  const time = new Date(iso), now = new Date();
  return time.toLocaleString(undefined, {
    ...(time.toDateString() !== now.toDateString() && { day: "numeric", month: "short" }),
    ...(time.getFullYear() !== now.getFullYear() && { year: "numeric" }),
    ...(seconds && { second: "2-digit" }),
    hour: "2-digit", minute: "2-digit", hourCycle: "h23",
  });
}

export function Time({ at, seconds }: { at?: string | null; seconds?: boolean }): VNode {
  if (!at) return <span class="faint">Never</span>;
  const full = new Date(at).toLocaleString(undefined, { dateStyle: "full", timeStyle: "long" });
  return <time dateTime={at} title={full}>{when(at, seconds)}</time>;
}

function marked(part: string): VNode | string {
  if (part.startsWith("`")) return <code>{part.slice(1, -1)}</code>;
  return !part.startsWith('"') && Date.parse(part) ? <Time at={part} /> : part;
}

/** A sentence of the API's. Its times are in UTC and its settings in backticks. What it quotes is data, and stays. */
export function Sentence({ text }: { text: string }): VNode {
  const parts = text.split(/("[^"]*"|`[a-z][a-z_: -]*`|\d{4}-[01]\d-[0-3]\dT[0-2]\d:[0-5]\d:[0-5]\d(?:\.\d+)?Z)/);
  return <>{parts.map((part, i) => (i % 2 ? marked(part) : part))}</>;
}
