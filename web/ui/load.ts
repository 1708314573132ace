import { useEffect, useState } from "preact/hooks";
import { type ApiError, apiEvents, get, withQuery } from "./api";
import { useLocation } from "./router";

/** Milliseconds between the readings of a view that keeps itself up to date. */
export const LIVE = 3000;

export interface Load<T> {
  /** The last good answer, which stays while a newer one is on its way or has failed. */
  data?: T;
  error?: ApiError;
  reload: () => void;
}

/** Reads `target`, again after each write, and `every` so many milliseconds while the page can be seen. */
export function useLoad<T>(target: string | null, every?: number): Load<T> {
  const [state, setState] = useState<{ target?: string; data?: T; error?: ApiError }>({});
  const [turn, setTurn] = useState(0);
  const reload = (): void => setTurn((last) => last + 1);

  useEffect(() => {
    if (target === null) return;
    const ended = new AbortController(), { signal } = ended;
    let timer: number | undefined;
    const settle = (result: { data?: T; error?: ApiError }): void => {
      if (signal.aborted) return;
      setState((last) => ({ target, data: last.target === target ? last.data : undefined, ...result }));
      if (every) timer = setTimeout(() => document.hidden || reload(), every);
    };
    get<T>(target, signal).then((data) => settle({ data }), (error: ApiError) => settle({ error }));
    apiEvents.addEventListener("changed", reload, { signal });
    if (every) document.addEventListener("visibilitychange", () => document.hidden || reload(), { signal });
    return () => {
      ended.abort();
      clearTimeout(timer);
    };
  }, [target, every, turn]);

  return state.target === target ? { data: state.data, error: state.error, reload } : { reload };
}

export interface Listing<T> {
  items: T[];
  next?: string | null;
}

export interface Paged<T> extends Load<Listing<T>> {
  number: number;
  /** Addresses, if there are such pages. */
  previous?: string;
  next?: string;
}

/** One page of a list. The keys of the pages so far are in the address, under `name`. */
export function usePaged<T>(target: string, every?: number, name = "after"): Paged<T> {
  const { pathname, query } = useLocation();
  const keys = query.getAll(name);
  const load = useLoad<Listing<T>>(withQuery(target, { after: keys.at(-1) }), every);
  const addressOf = (trail: string[]): string => {
    const others = [...query].filter(([key]) => key !== name);
    return `#${pathname}?${new URLSearchParams([...others, ...trail.map((key) => [name, key])])}`;
  };
  return {
    ...load,
    number: keys.length + 1,
    previous: keys.length > 0 ? addressOf(keys.slice(0, -1)) : undefined,
    next: load.data?.next ? addressOf([...keys, load.data.next]) : undefined,
  };
}

interface Action {
  busy: boolean;
  error?: Error;
  run: (work: () => Promise<unknown>) => void;
}

/** One piece of work at a time, and why the last one failed. */
export function useAction(onError?: (error: Error) => void): Action {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  const run = (work: () => Promise<unknown>): void => {
    if (state.busy) return;
    setState({ busy: true });
    work().then(() => setState({ busy: false }), (error: Error) => {
      setState({ busy: false, error });
      onError?.(error);
    });
  };
  return { ...state, run };
}
