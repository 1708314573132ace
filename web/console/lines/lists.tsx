/** A flow's arrivals, messages and deliveries. */
import type { VNode } from "preact";
import {
  Card, Download, Empty, LIVE, PagedTable, path, Sentence, size, Tabs, Time, usePaged, withQuery,
} from "../../ui";
import { to } from "../links";
import { LIST_CAP, MESSAGE_STATES, Problems, State, STATES, Tally, Whose } from "../parts";
import { useSession } from "../session";
import type { Arrival, Delivery, DeliveryState, Message } from "../types";
import { Resend } from "./again";
import { GiveUp } from "./backlog";

const DELIVERY_STATES: DeliveryState[] = ["delivered", "waiting", "hospital", "discarded"];
const byId = ({ id }: { id: number }): number => id;

function StateFilter<S extends keyof typeof STATES>({ states, state, href }: {
  states: S[]; state: string; href: (state: S) => string;
}): VNode {
  const tabs = states.map((one) => ({ label: STATES[one].label, href: href(one), current: one === state }));
  return <Tabs pills tabs={tabs} />;
}

/** With no flow, all that the caller may see. */
export function Arrivals({ flow, title }: { flow?: string; title?: string }): VNode {
  const paged = usePaged<Arrival>(withQuery("arrivals", { flow }), LIVE), { mayRead } = useSession();
  return (
    <Card flush title={title}>
      <PagedTable paged={paged} rowKey={byId}
        empty={<Empty title="Nothing has arrived yet">Each file shows here as soon as it is safely stored.</Empty>}
        columns={[
          { title: "File", cell: ({ id, name, source, partner, flow: its }) => (
            <><a href={to.arrival(id)}>{name || "Unnamed"}</a> <Whose partner={partner} />
              <small>{flow ? source : its}</small></>) },
          { title: "Received", cell: ({ received }) => <Time at={received} seconds /> },
          { title: "Outcome", cell: ({ id, counts }) => (
            <Tally counts={counts} cap={LIST_CAP} href={(state) => to.arrival(id, mayRead ? state : undefined)} />) },
          { title: "Size", kind: "number", spare: true, cell: (arrival) => size(arrival.size) },
          { title: "", kind: "actions", cell: ({ id, removed }) => (
            removed ? <span class="faint">Removed</span> : <Download from={path`arrivals/${id}/body`} />) },
        ]} />
    </Card>
  );
}

export function Outcome({ message: { note, problems } }: { message: Message }): VNode {
  const repeats = problems.some(({ message }) => note?.includes(message));
  return <>{note && !repeats && <p class="soft"><Sentence text={note} /></p>}<Problems problems={problems} /></>;
}

export function Messages({ flow, state, arrival }: { flow: string; state: string; arrival?: number }): VNode {
  const paged = usePaged<Message>(withQuery("messages", { flow, state, arrival }), LIVE);
  return (
    <>
      <StateFilter states={MESSAGE_STATES} state={state}
        href={(one) => (arrival ? to.arrival(arrival, one) : to.messages(flow, one))} />
      <Card flush>
        <PagedTable paged={paged} rowKey={byId} empty={<Empty title="No message is in this state" />} columns={[
          { title: "Message", cell: ({ id, key, partner, state: its }) => (
            <><a href={its === "hospital" ? to.case(id) : to.message(id)}>{key || `Message ${id}`}</a>
              {" "}<Whose partner={partner} /></>) },
          { title: "State", spare: true, cell: (message) => <State state={message.state} /> },
          { title: "Notes", cell: (message) => <Outcome message={message} /> },
          !arrival && { title: "File", spare: true, cell: (one) => (
            one.arrival > 0 && <a href={to.arrival(one.arrival)}>{one.file}</a>) },
          { title: "Changed", cell: ({ changed }) => <Time at={changed} seconds /> },
          { title: "", kind: "actions", cell: ({ id }) => <Download from={path`messages/${id}/body`} /> },
        ]} />
      </Card>
    </>
  );
}

export function Deliveries({ flow, state }: { flow: string; state: string }): VNode {
  const paged = usePaged<Delivery>(withQuery("deliveries", { flow, state }), LIVE);
  return (
    <>
      <StateFilter states={DELIVERY_STATES} state={state} href={(one) => to.deliveries(flow, one)} />
      <Card flush>
        <PagedTable paged={paged} rowKey={byId} empty={<Empty icon="send" title="No delivery is in this state" />}
          columns={[
            { title: "Delivery", kind: "file", cell: (one) => (
              <>{one.state === "hospital" ? <a href={to.case(one.id)}>{one.name}</a> : one.name}
                <small>to {one.partner && `${one.partner} at `}{one.to}</small></>) },
            { title: "State", cell: (one) => (
              <><State state={one.state} />{one.note && <small><Sentence text={one.note} /></small>}</>) },
            { title: "Changed", cell: ({ changed }) => <Time at={changed} seconds /> },
            { title: "", kind: "actions", cell: (one) => (
              <><GiveUp delivery={one} /><Resend delivery={one} />
                <Download from={path`deliveries/${one.id}/body`} /></>) },
          ]} />
      </Card>
    </>
  );
}
