/** One flow: its heading and tabs, and its endpoints. */
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import {
  ActionButton, address, Badge, Card, count, DialogButton, Empty, Facts, Field, LIVE, Loaded, Notice, Page, path,
  type ScreenProps, send, Sentence, Tabs, Time, useLoad, withQuery,
} from "../../ui";
import { to, trailTo } from "../links";
import { Item, Whose } from "../parts";
import { useSession } from "../session";
import { Chart, Legend } from "../today/traffic";
import type { Endpoint, Flow, Overview } from "../types";
import { BacklogActions } from "./backlog";
import { FlowState, inHospital, isFailing, waiting } from "./flow-table";
import { Arrivals, Deliveries, Messages } from "./lists";
import { TryFile } from "./try-file";

function PauseButton({ flow: { name, paused, needs_sequence } }: { flow: Flow }): VNode {
  const pause = (): Promise<string> => send("POST", path`flows/${name}/pause`).then(() => `${name} is paused.`);
  const resume = (values = {}): Promise<string> =>
    send("POST", withQuery(path`flows/${name}/resume`, values)).then(() => `${name} is delivering again.`);
  if (!paused) return <ActionButton icon="pause" action={pause}>Pause deliveries</ActionButton>;
  if (!needs_sequence) return <ActionButton kind="primary" icon="play" action={resume}>Resume deliveries</ActionButton>;
  return (
    <DialogButton text="Resume deliveries" look={{ kind: "primary", icon: "play" }} title={`Resume ${name}`}
      submit="Resume" action={resume}>
      <p>The store was restored from a backup, so some numbers may have been used since.</p>
      <Field label="Next sequence number" name="next_sequence" type="number" min={1} required
        hint="One more than the last that the receiver has." />
    </DialogButton>
  );
}

function EndpointActions({ flow, endpoint: { id, url, paused } }: { flow: string; endpoint: Endpoint }): VNode {
  const post = <T,>(verb: string): Promise<T> => send<T>("POST", path`flows/${flow}/endpoints/${String(id)}/${verb}`);
  const test = async (): Promise<string> => {
    const { works, cause } = await post<{ works: boolean; cause: string | null }>("test");
    if (!works) throw new Error(`The test failed: ${cause}`);
    return `The test passed: ${url} can be used.`;
  };
  return (
    <>
      <ActionButton small icon="plug" action={test}>Test</ActionButton>
      <ActionButton small icon={paused ? "play" : "pause"} action={() => post<void>(paused ? "resume" : "pause")
        .then(() => `${url} is ${paused ? "in use again" : "paused"}.`)}>{paused ? "Resume" : "Pause"}</ActionButton>
    </>
  );
}

const ROLES = {
  from: { label: "Source", icon: "inbox" },
  to: { label: "Destination", icon: "send" },
  report_to: { label: "Reports", icon: "file" },
} as const;

function EndpointItem({ flow, endpoint }: { flow: Flow; endpoint: Endpoint }): VNode {
  const { role, url, configured, paused, error, last_poll, last_success, retry_at } = endpoint;
  const [tone, state] = !configured ? ["plain", "Removed"] as const : paused ? ["warn", "Paused"] as const
    : error ? ["bad", "Failing"] as const : last_poll ?? last_success ? ["good", "Up"] as const
    : ["plain", "Not used yet"] as const;
  return (
    <Item icon={ROLES[role].icon} tone="plain"
      title={<span class="row">{url}<Whose partner={endpoint.partner} /><Badge tone={tone}>{state}</Badge></span>}
      actions={useSession().mayOperate && (configured ? <EndpointActions flow={flow.name} endpoint={endpoint} />
        : <BacklogActions flow={flow} from={endpoint} />)}>
      <Facts facts={{
        Role: ROLES[role].label,
        ...(endpoint.receivers && { For: endpoint.receivers }),
        "Last success": <Time at={last_success} seconds />,
        ...(role === "from" && { "Last poll": <Time at={last_poll} seconds /> }),
        ...(endpoint.too_old > 0 && { "Left as too old": count(endpoint.too_old, "mail") }),
        ...(retry_at && !paused && { "Next retry": <Time at={retry_at} seconds /> }),
      }} />
      {!configured && (
        <Notice tone="warn">It has left the configuration, and deliveries still wait for it.</Notice>
      )}
      {error && (
        <Notice tone="bad">Failing since <Time at={endpoint.failing_since} />: <Sentence text={error} /></Notice>
      )}
    </Item>
  );
}

function FeedItem({ endpoint: { url, partner } }: { endpoint: Endpoint }): VNode {
  return (
    <Item icon="send" tone="plain" title={<a href={to.flow(url.slice("flow:".length))}>{url}</a>}>
      Each output{partner && ` for ${partner}`} is an arrival of that flow at once.
    </Item>
  );
}

const MOST_SHOWN = 30;

/** Those that need a person come first, and then our own. */
function urgency({ configured, error, paused, partner }: Endpoint): number {
  return !configured || error ? 0 : paused ? 1 : partner ? 3 : 2;
}

function Endpoints({ flow }: { flow: Flow }): VNode {
  const [wanted, setWanted] = useState(""), isLong = flow.endpoints.length > MOST_SHOWN;
  const found = !isLong ? flow.endpoints : flow.endpoints
    .filter(({ partner, url }) => `${partner ?? ""} ${url}`.toLowerCase().includes(wanted.trim().toLowerCase()))
    .sort((a, b) => urgency(a) - urgency(b));
  return (
    <>
      {isLong && (
        <Field label="Find a partner or an address" type="search" value={wanted}
          onInput={(event) => setWanted(event.currentTarget.value)}
          hint={found.length > MOST_SHOWN
            ? `These are ${MOST_SHOWN} of ${count(found.length, "endpoint")}. Any that are in trouble come first.`
            : `${count(found.length, "endpoint fits", "endpoints fit")}.`} />
      )}
      <Card flush>
        <ul class="items">
          {found.slice(0, MOST_SHOWN).map((one) => one.url.startsWith("flow:")
            ? <FeedItem key={`${one.partner} ${one.url}`} endpoint={one} />
            : <EndpointItem key={one.id} flow={flow} endpoint={one} />)}
        </ul>
      </Card>
      <Card title="The last 24 hours" actions={<Legend />}><Chart hours={flow.traffic} /></Card>
    </>
  );
}

function Verdict({ flow }: { flow: Flow }): VNode {
  const state = !flow.configured ? "It has left the configuration, with work unfinished."
    : flow.paused ? "It takes files in, and holds its deliveries."
    : isFailing(flow) ? "An endpoint is failing. The hub keeps trying it." : "";
  return (
    <>
      {state} {flow.last_arrival ? <>Last arrival: <Time at={flow.last_arrival} />.</> : "Nothing has arrived yet."}
      {waiting(flow) > 0 && ` ${waiting(flow).toLocaleString()} waiting.`}
      {inHospital(flow) > 0 && (
        <> <a href={to.hospital(flow.name)}>{count(inHospital(flow), "case")} in the hospital</a>.</>
      )}
    </>
  );
}

interface Tab {
  label: string;
  show: (flow: Flow) => ComponentChildren;
}

export function FlowScreen({ params, query }: ScreenProps<string>): VNode {
  const { mayOperate } = useSession(), { flow: name = "", tab = "endpoints" } = params;
  const load = useLoad<Overview>("overview", LIVE), flow = load.data?.flows.find((one) => one.name === name);
  const operable = mayOperate && flow?.configured !== false, state = query.get("state");
  const tabs: Record<string, Tab> = {
    endpoints: { label: "Endpoints", show: (one) => <Endpoints flow={one} /> },
    arrivals: { label: "Arrivals", show: () => <Arrivals flow={name} /> },
    messages: { label: "Messages", show: () => <Messages flow={name} state={state ?? "done"} /> },
    deliveries: { label: "Deliveries", show: () => <Deliveries flow={name} state={state ?? "delivered"} /> },
    ...(operable && { try: { label: "Try or send a file", show: (one) => <TryFile flow={one} /> } }),
  };
  return (
    <Page title={name} trail={trailTo()} badge={flow && <FlowState flow={flow} />}
      sentence={flow && <Verdict flow={flow} />} actions={flow && operable && <PauseButton flow={flow} />}>
      <Tabs tabs={Object.entries(tabs).map(([key, { label }]) => (
        { label, href: address(["flows", name, key]), current: key === tab }))} />
      <Loaded load={load}>
        {() => flow ? tabs[tab]?.show?.(flow) : <Empty icon="flows" title="There is no such flow" />}
      </Loaded>
    </Page>
  );
}
