/** From each arrival, through its messages, to what was sent. */
import type { VNode } from "preact";
import {
  Badge, Button, capital, Card, count, Download, LIVE, Loaded, Page, path, type ScreenProps, Sentence, size, Time,
  useLoad,
} from "../../ui";
import { kindOf } from "../flows/kinds";
import { Resend } from "../lines/again";
import { Outcome } from "../lines/lists";
import { to, trailTo } from "../links";
import { Item, State, STATES, Whose } from "../parts";
import { useSession } from "../session";
import type { Delivery, Finding, FoundArrival, Message } from "../types";

const VERBS = { delivered: "Delivered to", waiting: "Waiting for", hospital: "Refused by", discarded: "Not sent to" };

function DeliveryStep({ delivery, report }: { delivery: Delivery; report?: boolean }): VNode {
  const { id, name, state, note, attempts, partner } = delivery, verb = VERBS[state];
  const actions = (
    <>
      {state === "hospital" && <Button small href={to.case(id)}>Open the case</Button>}
      <Resend delivery={delivery} /><Download from={path`deliveries/${id}/body`} />
    </>
  );
  return (
    <Item icon="send" tone={STATES[state].tone} actions={actions}
      title={`${report ? `Report ${verb.toLowerCase()}` : verb} ${partner ? `${partner} at ` : ""}${delivery.to}`}>
      <Time at={delivery.changed} seconds /> · {name}{attempts > 1 && ` · ${count(attempts, "attempt")}`}
      {note && <p><Sentence text={capital(note)} /></p>}
    </Item>
  );
}

function MessageStep({ message }: { message: Message }): VNode {
  const { id, key, state, edited, deliveries = [], handovers = [] } = message, body = path`messages/${id}/body`;
  const actions = (
    <>
      {state === "hospital" && <Button small href={to.case(id)}>Open the case</Button>}
      {edited && <Download from={`${body}?original=true`}>Original</Download>}
      <Download from={body} />
    </>
  );
  return (
    <>
      <Item icon={state === "done" ? "check" : state === "hospital" ? "hospital" : "clock"} tone={STATES[state].tone}
        title={<span class="row">{key || "A message"}<State state={state} /></span>} actions={actions}>
        <Time at={message.changed} seconds />
        {deliveries.length + handovers.length === 0 && " · nothing sent"}
        {edited && <> · <a href={to.case(id)}>edited: see by whom</a></>}
        <Outcome message={message} />
      </Item>
      {deliveries.map((delivery) => <DeliveryStep key={delivery.id} delivery={delivery} />)}
      {handovers.map(({ arrival, flow, name }) => (
        <Item key={arrival} icon="send" tone="good" title={`Handed to the flow ${flow}`}>
          <a href={to.arrival(arrival)}>{name}</a>
        </Item>
      ))}
    </>
  );
}

function ArrivalCard({ arrival }: { arrival: FoundArrival }): VNode {
  const { id, flow, name, source } = arrival;
  return (
    <Card flush>
      <ol class="items timeline">
        <Item icon="inbox" tone="plain" actions={!arrival.removed && <Download from={path`arrivals/${id}/body`} />}
          title={<>Received <a href={to.arrival(id)}>{name || "a file"}</a> <Whose partner={arrival.partner} /></>}>
          <Time at={arrival.received} seconds /> · <a href={to.flow(flow)}>{flow}</a> · from {source}
          {` · ${size(arrival.size)}`}
        </Item>
        {arrival.messages.map((message) => <MessageStep key={message.id} message={message} />)}
        {arrival.reports.map((report) => <DeliveryStep key={report.id} delivery={report} report />)}
      </ol>
    </Card>
  );
}

export function Timeline({ finding: { subjects, arrivals } }: { finding: Finding }): VNode {
  const session = useSession();
  const screenOf = (flow: string, key: string): string | undefined => kindOf(session, flow)?.addressOf?.(flow, key);
  return (
    <>
      {subjects.length > 0 && (
        <Card flush title="How it stands">
          <ul class="items">
            {subjects.map(({ flow, key, summary }) => (
              <li class="subject" key={`${flow} ${key}`}>
                <h3 class="row"><a href={screenOf(flow, key) ?? to.search(key)}>{key}</a><Badge>{flow}</Badge></h3>
                <p><Sentence text={summary} /></p>
              </li>
            ))}
          </ul>
        </Card>
      )}
      {arrivals.map((arrival) => <ArrivalCard key={arrival.id} arrival={arrival} />)}
    </>
  );
}

/** "Received 08:14: 2 messages, 1 in the hospital. 1 delivery made." */
export function Summary({ finding: { arrivals } }: { finding: Finding }): VNode {
  const messages = arrivals.flatMap((arrival) => arrival.messages);
  const stuck = messages.filter(({ state }) => state === "hospital").length;
  const sent = new Set(messages.flatMap(({ deliveries = [] }) => deliveries)
    .filter(({ state }) => state === "delivered").map(({ id }) => id)).size;
  const otherwise = messages.some(({ handovers = [] }) => handovers.length > 0) ? "handed on" : "nothing sent";
  return (
    <>
      {arrivals.length > 1 ? "Last received" : "Received"} <Time at={arrivals.at(-1)?.received} />
      ; {count(messages.length, "message")}{stuck > 0 && `, ${stuck} in the hospital`}
      ; {sent > 0 ? `${count(sent, "delivery", "deliveries")} made` : otherwise}.
    </>
  );
}

export function MessageScreen({ params: { id } }: ScreenProps<"id">): VNode {
  const load = useLoad<Finding>(path`messages/${id}`, LIVE), arrival = load.data?.arrivals[0];
  return (
    <Page title={arrival?.messages[0]?.key || `Message ${id}`} sentence={load.data && <Summary finding={load.data} />}
      trail={trailTo(arrival?.flow)}>
      <Loaded load={load}>{(finding) => <Timeline finding={finding} />}</Loaded>
    </Page>
  );
}
