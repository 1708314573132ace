/** Messages to the hub. One is open at a time, so replies need no ordering: only the open one's is believed. */
import { child, type Fields, readXml, textOf, writeXml } from "./xml";

export interface Sender { site: string; user: string; token: string }

/** Beside the hub's codes there are SILENCE, and DROPPED for a message that gave way or whose sender has left. */
export interface Failure { ack?: undefined; code: string; text: string }
export type Answer = { ack: Element } | Failure;

const SILENCE: Failure = { code: "SILENCE", text: "The office did not answer. The signal may be weak." };
const DROPPED: Failure = { ...SILENCE, code: "DROPPED" };
const PATIENCE_MS = { urgent: 10_000, background: 45_000, photo: 180_000 };

let open: { stop: AbortController; urgent: boolean } | undefined;

export function newId(): string {
  return hex(crypto.getRandomValues(new Uint8Array(16)));
}

export function hex(bytes: Uint8Array): string {
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Whether the same message may do better later. */
export function isPassing({ code }: Failure): boolean {
  return ["SILENCE", "DROPPED", "RETRY", "AUTH"].includes(code);
}

function readAnswer(text: string, id: string): Answer {
  const root = readXml(text);
  if (root?.getAttribute("ID") !== id) return SILENCE;
  if (textOf(root, "RESULT") === "ACK") return { ack: root };
  const code = child(root, "ERROR")?.getAttribute("CODE");
  return code ? { code, text: textOf(root, "ERROR") } : SILENCE;
}

async function post(body: string, id: string, signal: AbortSignal): Promise<Answer> {
  const headers = { "Content-Type": "application/xml" };
  const response = await fetch("../epod", { method: "POST", headers, body, signal, credentials: "omit" });
  if (response.status === 413) return { code: "BAD_REQUEST", text: "It is larger than the hub allows." };
  return response.ok ? readAnswer(await response.text(), id) : SILENCE;
}

/** A message is urgent when the driver is waiting for it. It then takes the place of the open one. */
export async function ask(sender: Sender, name: string, fields: Fields, urgent = false): Promise<Answer> {
  if (!urgent && (open?.urgent || !sender.token)) return DROPPED;
  open?.stop.abort();
  const mine = open = { stop: new AbortController(), urgent };
  const timer = setTimeout(() => mine.stop.abort(), urgent ? PATIENCE_MS.urgent : PATIENCE_MS.background);
  const id = newId();
  const body = writeXml(name, { ID: id, SITE: sender.site, USER: sender.user, PASSWORD: sender.token },
    [...fields, ["REQUEST_TIME_DATE", new Date().toISOString().replace(/\.\d+/, "")]]);
  const answer = await post(body, id, mine.stop.signal).catch(() => SILENCE);
  clearTimeout(timer);
  if (open !== mine) return DROPPED;
  open = undefined;
  return answer;
}

export async function putPhoto({ token }: Sender, digest: string, body: Blob): Promise<Failure | undefined> {
  const response = await fetch(`../epod/photos/${digest}`, {
    method: "PUT", headers: { Authorization: `Bearer ${token}` }, body, credentials: "omit",
    signal: AbortSignal.timeout(PATIENCE_MS.photo),
  }).catch(() => undefined);
  if (response?.ok) return undefined;
  if (response?.status === 401) return { code: "AUTH", text: "The sign-on has expired." };
  if (!response || response.status >= 500 || [408, 429].includes(response.status)) return SILENCE;
  if (response.status === 409) {
    return { code: "BAD_REQUEST", text: "The result arrived, but the hub had no room for a photo. Tap Send again." };
  }
  return { code: "BAD_REQUEST", text: `The result arrived, but a photo was refused (HTTP ${response.status}).` };
}
