import type { VNode } from "preact";
import {
  Badge, Button, capital, Card, Empty, type IconName, LIVE, Loaded, Page, Pager, Sentence, Time, usePaged,
} from "../../ui";
import { kindOf } from "../flows/kinds";
import { to } from "../links";
import { Item } from "../parts";
import { useSession } from "../session";
import type { Alert } from "../types";

const ICONS: Record<string, IconName> = { endpoint: "plug", overdue: "clock", hospital: "hospital" };

export function AlertItem({ alert }: { alert: Alert }): VNode {
  const { flow, kind, text, raised, ended } = alert;
  const place = kindOf(useSession(), flow)?.addressOfAlert?.(alert)
    ?? (kind === "hospital" ? to.hospital(flow) : kind === "overdue" ? to.arrivals(flow) : to.flow(flow));
  return (
    <Item icon={ICONS[kind] ?? "alert"} tone={ended ? "plain" : kind === "overdue" ? "warn" : "bad"}
      title={<Sentence text={/^\w+ /.test(text) ? capital(text) : text} />}
      actions={ended ? <Badge tone="good">Over</Badge> : flow && <Button small href={place}>Open</Button>}>
      {flow || "The hub"} · {ended ? "from" : "since"} <Time at={raised} />{ended && <> to <Time at={ended} /></>}
    </Item>
  );
}

export function Alerts(): VNode {
  const paged = usePaged<Alert>("alerts", LIVE);
  return (
    <Page title="Alerts" trail={[{ label: "Today", href: "#/" }]}
      sentence="Each trouble that the hub has noticed, newest first. An alert ends by itself when its cause does.">
      <Card flush>
        <Loaded load={paged}>
          {({ items }) => items.length === 0 ? <Empty icon="good" title="There has been no alert" /> : (
            <ul class="items">{items.map((alert) => <AlertItem key={alert.id} alert={alert} />)}</ul>
          )}
        </Loaded>
        <Pager paged={paged} />
      </Card>
    </Page>
  );
}
