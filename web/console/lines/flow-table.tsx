import type { VNode } from "preact";
import { Badge, Card, count, Empty, list, LIVE, Loaded, Page, Table, Time, useLoad } from "../../ui";
import { to } from "../links";
import { Count, sum } from "../parts";
import { Bars } from "../today/traffic";
import type { Flow, Overview } from "../types";

export const waiting = ({ messages, deliveries }: Flow): number =>
  messages.waiting + messages.held + deliveries.waiting;
export const inHospital = ({ messages, deliveries }: Flow): number => messages.hospital + deliveries.hospital;
export const isPaused = (flow: Flow): boolean => flow.paused || flow.endpoints.some(({ paused }) => paused);
export const isFailing = (flow: Flow): boolean => flow.endpoints.some(({ error, paused }) => error && !paused);

export function FlowState({ flow }: { flow: Flow }): VNode {
  if (!flow.configured) return <Badge>Removed</Badge>;
  if (isFailing(flow)) return <Badge tone="bad">Failing</Badge>;
  if (isPaused(flow)) return <Badge tone="warn">{flow.paused ? "Paused" : "Partly paused"}</Badge>;
  return <Badge tone="good">Up</Badge>;
}

function whereItWaits({ name, messages, deliveries }: Flow): string {
  if (deliveries.waiting > 0) return to.deliveries(name, "waiting");
  return to.messages(name, messages.held ? "held" : "waiting");
}

export function FlowTable({ flows }: { flows: Flow[] }): VNode {
  return (
    <Table rows={flows} rowKey={(flow) => flow.name}
      empty={<Empty icon="flows" title="There are no flows">They are set up in crossdock.yaml.</Empty>}
      columns={[
        { title: "Flow", kind: "tight", cell: ({ name, kind }) => (
          <><a href={to.flow(name)}>{name}</a><small>{kind}</small></>) },
        { title: "State", cell: (flow) => <FlowState flow={flow} /> },
        { title: "Last 24 hours", spare: true, cell: (flow) => <Bars hours={flow.traffic} /> },
        { title: "Last arrival", cell: (flow) => <Time at={flow.last_arrival} /> },
        { title: "Handled", kind: "number", cell: ({ name, traffic }) => (
          <Count n={sum(traffic, (hour) => hour.handled)} href={to.messages(name, "done")} />) },
        { title: "Delivered", kind: "number", cell: ({ name, traffic }) => (
          <Count n={sum(traffic, (hour) => hour.delivered)} href={to.deliveries(name, "delivered")} />) },
        { title: "Waiting", kind: "number", cell: (flow) => <Count n={waiting(flow)} href={whereItWaits(flow)} /> },
        { title: "Hospital", kind: "number", cell: (flow) => (
          <Count n={inHospital(flow)} href={to.hospital(flow.name)} tone="bad" />) },
      ]} />
  );
}

function verdict(flows: Flow[]): string {
  const down = flows.filter((flow) => isFailing(flow) || isPaused(flow));
  if (down.length === 0) return `${count(flows.length, "flow is", "flows are")} up.`;
  return `${list(down.map((flow) => `${flow.name} is ${isFailing(flow) ? "failing" : "paused"}`))}.`;
}

export function Flows(): VNode {
  const load = useLoad<Overview>("overview", LIVE);
  return (
    <Page title="Flows" sentence={load.data && verdict(load.data.flows)}>
      <Card flush><Loaded load={load}>{({ flows }) => <FlowTable flows={flows} />}</Loaded></Card>
    </Page>
  );
}
