import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import {
  Card, count, Download, Facts, LIVE, Loaded, Page, path, request, type ScreenProps, size, Time, useLoad,
} from "../../ui";
import { to, trailTo } from "../links";
import { MESSAGE_STATES, sum, Tally, Whose } from "../parts";
import { useSession } from "../session";
import type { Arrival } from "../types";
import { Replay } from "./again";
import { Messages } from "./lists";

const SHOWN = 50_000;

function verdict({ counts, removed }: Arrival): string {
  const total = sum(Object.values(counts), (n) => n), { waiting, hospital, held } = counts;
  if (removed) return "The file has been removed because of its age. Only what is still in use is kept.";
  if (waiting) return `It is safely stored, and ${count(waiting, "message is", "messages are")} still to be handled.`;
  if (hospital) return `${hospital.toLocaleString()} of its ${count(total, "message")} could not be used.`;
  if (held) return `${count(held, "message waits", "messages wait")} behind an earlier one that could not be used.`;
  return total > 0 ? `It held ${count(total, "message")}, and nothing is left to do.` : "It held no messages.";
}

/** Read again whenever the counts move. */
function Report({ arrival }: { arrival: Arrival }): VNode {
  const from = path`arrivals/${arrival.id}/report`, [text, setText] = useState<string>();
  useEffect(() => {
    const ended = new AbortController();
    request(from, { signal: ended.signal }).then((response) => response.text())
      .then(setText, (error: Error) => ended.signal.aborted || setText(error.message));
    return () => ended.abort();
  }, [from, JSON.stringify(arrival.counts)]);
  return (
    <Card title="Report" actions={<Download from={from}>Download the report</Download>}>
      <pre class="prose" tabIndex={0}>{text?.slice(0, SHOWN) ?? "…"}</pre>
      {text && text.length > SHOWN && <p class="soft">This is its start. The download has it all.</p>}
    </Card>
  );
}

function Details({ arrival, state }: { arrival: Arrival; state: string | null }): VNode {
  const { id, flow, counts } = arrival, { mayRead } = useSession();
  const fullest = counts.hospital ? "hospital" : MESSAGE_STATES.find((one) => counts[one]) ?? "done";
  return (
    <>
      <Card>
        <div class="row">
          <div class="grow">
            <Facts facts={{
              Received: <Time at={arrival.received} seconds />, From: arrival.source, Size: size(arrival.size),
              Outcome: <Tally counts={counts} href={mayRead ? (one) => to.arrival(id, one) : undefined} />,
            }} />
          </div>
          {!arrival.removed && <Download from={path`arrivals/${id}/body`}>Download the file</Download>}
        </div>
      </Card>
      {mayRead && <Messages flow={flow} arrival={id} state={state ?? fullest} />}
      {!arrival.removed && <Report arrival={arrival} />}
    </>
  );
}

export function ArrivalScreen({ params: { id }, query }: ScreenProps<"id">): VNode {
  const load = useLoad<Arrival>(path`arrivals/${id}`, LIVE / 3), arrival = load.data;
  const trail = useSession().mayRead ? trailTo(arrival?.flow) : [{ label: "Your files", href: "#/" }];
  return (
    <Page title={arrival?.name || "Arrival"} trail={trail} sentence={arrival && verdict(arrival)}
      badge={arrival && <Whose partner={arrival.partner} />}
      actions={arrival && !arrival.removed && <Replay id={arrival.id} name={arrival.name} />}>
      <Loaded load={load}>{(one) => <Details arrival={one} state={query.get("state")} />}</Loaded>
    </Page>
  );
}
