/** The HTTP API. Paths are relative to the page, so that an app works behind a path prefix. */

export interface Problem {
  severity: "error" | "warning";
  code: string;
  message: string;
  file?: string;
  line?: number;
  field?: string;
  value?: string;
}

/** `status` is 0 when there was no answer. */
export class ApiError extends Error {
  constructor(message: string, readonly status: number, readonly problems: Problem[] = []) {
    super(message);
  }
}

export type Query = Record<string, string | number | boolean | null | undefined>;

/** Fires "changed" after each write, and "signed-out" when the hub does not know the caller. */
export const apiEvents = new EventTarget();

/** A template tag that escapes its values: path`flows/${name}/pause`. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** Leaves out what is null or undefined. */
export function withQuery(base: string, query: Query): string {
  const pairs = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  const text = new URLSearchParams(pairs.map(([name, value]) => [name, String(value)])).toString();
  return text ? `${base}${base.includes("?") ? "&" : "?"}${text}` : base;
}

export function apiUrl(target: string): string {
  return `api/v1/${target}`;
}

export async function request(target: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(apiUrl(target), init).catch(() => {
    throw new ApiError("The hub does not answer. Check the connection, and that it is running.", 0);
  });
  if (response.ok) return response;
  if (response.status === 401) apiEvents.dispatchEvent(new Event("signed-out"));
  const refusal = (await response.json().catch(() => ({}))) as { error?: string; problems?: Problem[] };
  throw new ApiError(refusal.error ?? `The hub answered ${response.status}.`, response.status, refusal.problems);
}

export async function get<T>(target: string, signal?: AbortSignal): Promise<T> {
  return (await request(target, { signal })).json() as Promise<T>;
}

/** A Blob goes as its bytes, and any other body as JSON. */
export async function send<T = unknown>(method: string, target: string, body?: object, headers = {}): Promise<T> {
  const raw = body instanceof Blob;
  const response = await request(target, {
    method,
    headers: { "Content-Type": raw ? "application/octet-stream" : "application/json", ...headers },
    body: raw ? body : JSON.stringify(body),
  });
  const answer = (await response.json()) as T;
  apiEvents.dispatchEvent(new Event("changed"));
  return answer;
}
