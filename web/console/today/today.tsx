import type { VNode } from "preact";
import { Button, Card, count, Empty, list, LIVE, Loaded, Page, type Tone, useLoad } from "../../ui";
import { GroupItem, groupId } from "../hospital/groups";
import { FlowTable, inHospital, isPaused, waiting } from "../lines/flow-table";
import { to } from "../links";
import { capped, Item, sum } from "../parts";
import type { Alert, Flow, Hour, Overview } from "../types";
import { AlertItem } from "./alerts";
import { Chart, Legend, trafficOf } from "./traffic";

/** A hospital alert would repeat its group. */
function alertsOf(overview: Overview): Alert[] {
  return overview.alerts.filter(({ kind }) => kind !== "hospital");
}

function verdict(overview: Overview): string {
  const troubles = Object.entries({
    "open alert": alertsOf(overview).length,
    "paused flow": overview.flows.filter(isPaused).length,
  }).filter(([, n]) => n > 0).map(([name, n]) => count(n, name));
  const cases = sum(overview.flows, inHospital);
  if (cases > 0) troubles.push(`${count(cases, "case")} in the hospital`);
  return troubles.length > 0 ? `Needs a look: ${list(troubles)}.` : "Nothing is wrong.";
}

function Attention({ overview }: { overview: Overview }): VNode {
  const alerts = alertsOf(overview), paused = overview.flows.filter(isPaused);
  if (alerts.length + paused.length + overview.groups.length === 0) {
    return <Card flush><Empty icon="good" title="All clear">No file is overdue, and nothing is stuck.</Empty></Card>;
  }
  const more = sum(overview.groups, (group) => group.count) < sum(overview.flows, inHospital);
  return (
    <Card flush title="Needs attention" actions={more && <a href={to.hospital()}>More in the hospital</a>}>
      <ul class="items">
        {alerts.map((alert) => <AlertItem key={alert.id} alert={alert} />)}
        {paused.map((flow) => (
          <Item key={flow.name} icon="pause" tone="warn" actions={<Button small href={to.flow(flow.name)}>Open</Button>}
            title={flow.paused ? `${flow.name} is paused` : `An endpoint of ${flow.name} is paused`}>
            It stays so until a person resumes it.
          </Item>
        ))}
        {overview.groups.map((group) => <GroupItem key={groupId(group)} group={group} />)}
      </ul>
    </Card>
  );
}

function Stat({ label, n, href, tone }: { label: string; n: number; href: string; tone?: Tone }): VNode {
  return <a class="stat" href={href}>{label}<b class={tone && n > 0 ? `toned ${tone}` : ""}>{capped(n)}</b></a>;
}

function Traffic({ flows }: { flows: Flow[] }): VNode {
  const hours = trafficOf(flows), total = (of: (hour: Hour) => number): number => sum(hours, of);
  return (
    <Card flush title="The last 24 hours" actions={<Legend />}>
      <div class="traffic">
        <div class="stats">
          <Stat label="Handled" n={total((hour) => hour.handled)} href="#/flows" />
          <Stat label="Delivered" n={total((hour) => hour.delivered)} href="#/flows" />
          <Stat label="Waiting now" n={sum(flows, waiting)} href="#/flows" />
          <Stat label="In hospital" n={sum(flows, inHospital)} href={to.hospital()} tone="bad" />
        </div>
        <Chart hours={hours} />
      </div>
    </Card>
  );
}

export function Today(): VNode {
  const load = useLoad<Overview>("overview", LIVE);
  return (
    <Page title="Today" sentence={load.data && verdict(load.data)}
      actions={<Button href="#/alerts" icon="clock">All alerts</Button>}>
      <Loaded load={load}>
        {(overview) => (
          <>
            <Attention overview={overview} />
            <Traffic flows={overview.flows} />
            <Card flush title="Flows"><FlowTable flows={overview.flows} /></Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}
