import { useEffect, useState } from "preact/hooks";
import { type ApiError, apiEvents, get, withQuery } from "../../ui";
import type { Finding, FoundArrival } from "../types";

/** How many messages are gathered before the reader is asked whether to go on. */
const ENOUGH = 50;

function distinct<T>(items: T[], key: (item: T) => string | number): T[] {
  return [...new Map(items.map((item) => [key(item), item])).values()];
}

/** A later page may repeat an arrival, or a message. */
function merge(known: Finding, page: Finding): Finding {
  const arrivals = new Map<number, FoundArrival>(known.arrivals.map((arrival) => [arrival.id, arrival]));
  for (const arrival of page.arrivals) {
    const messages = distinct([...(arrivals.get(arrival.id)?.messages ?? []), ...arrival.messages], ({ id }) => id);
    arrivals.set(arrival.id, { ...arrival, messages: messages.sort((a, b) => a.id - b.id) });
  }
  return {
    ...page,
    partial: known.partial || page.partial,
    subjects: distinct([...known.subjects, ...page.subjects], ({ flow, key }) => `${flow} ${key}`),
    arrivals: [...arrivals.values()].sort((a, b) => a.id - b.id),
  };
}

interface Hunt {
  finding?: Finding;
  error?: ApiError;
  looking: boolean;
  lookFurther: () => void;
  again: () => void;
}

/** Follows `next` by itself, showing what it has as it goes, until it has enough or has seen everything. */
export function useHunt(q: string, partial: boolean): Hunt {
  const [state, setState] = useState<Omit<Hunt, "lookFurther" | "again">>({ looking: true });
  const [wanted, setWanted] = useState(ENOUGH), [turn, setTurn] = useState(0);
  const again = (): void => setTurn((last) => last + 1);
  useEffect(() => {
    const ended = new AbortController(), { signal } = ended;
    const hunt = async (): Promise<void> => {
      for (let finding: Finding | undefined, looking = true; looking;) {
        const page: Finding = await get(withQuery("search", { q, partial, after: finding?.next }), signal);
        finding = finding ? merge(finding, page) : page;
        looking = !!finding.next && finding.arrivals.flatMap(({ messages }) => messages).length < wanted;
        setState({ finding, looking });
      }
    };
    hunt().catch((error: ApiError) => signal.aborted || setState((last) => ({ ...last, error, looking: false })));
    apiEvents.addEventListener("changed", again, { signal });
    return () => ended.abort();
  }, [q, partial, wanted, turn]);
  return { ...state, again, lookFurther: () => setWanted(wanted + ENOUGH) };
}
