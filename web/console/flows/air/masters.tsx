import type { VNode } from "preact";
import {
  address, Badge, Card, type Column, count, Empty, type Listing, LIVE, Page, PagedTable, path, type ScreenProps, Tabs,
  Time, useLoad, usePaged, withQuery,
} from "../../../ui";
import { to } from "../../links";
import { Filter, FlowChoice } from "../shared";
import type { Master } from "./types";
import { countHouses, MASTER_STATES, routeOf, weightOf } from "./words";

function Headline({ flow }: { flow: string }): VNode {
  const { data } = useLoad<Listing<Master>>(path`flows/${flow}/masters?blocked=true&limit=20`, LIVE);
  if (!data) return <>&nbsp;</>;
  if (data.items.length === 0) return <>Nothing holds up any master.</>;
  const masters = `${data.next ? "More than " : ""}${count(data.items.length, "master")}`;
  return <><a href={address(["air", flow], { blocked: true })}>{masters}</a> cannot fly yet.</>;
}

function columnsFor(flow: string): Column<Master>[] {
  return [
    { title: "Master", kind: "tight", cell: ({ master }) => <a href={address(["air", flow, master])}>{master}</a> },
    { title: "Status", cell: (master) => <Badge {...MASTER_STATES[master.state]} /> },
    { title: "Why", cell: ({ summary }) => <span class="soft">{summary}</span> },
    { title: "Route", kind: "tight", cell: (master) => <>{routeOf(master)}<small>{master.flight}</small></> },
    { title: "Houses", kind: "number", cell: (master) => countHouses(master) || "–" },
    { title: "Weight", kind: "number", cell: weightOf },
    { title: "Changed", kind: "number", cell: ({ changed }) => (changed ? <Time at={changed} /> : "–") },
  ];
}

function NoMasters({ number, blocked }: { number: string | null; blocked: boolean }): VNode {
  if (number) {
    return (
      <Empty icon="search" title={`No master starts with ${number}`}>
        For a house or a tracking id, <a href={to.search(number)}>use Search</a>.
      </Empty>
    );
  }
  if (blocked) return <Empty icon="good" title="No master is held up" />;
  return <Empty icon="plane" title="No masters yet">They appear here as manifests arrive.</Empty>;
}

export function Masters({ params: { flow }, query }: ScreenProps<"flow">): VNode {
  const number = query.get("number"), blocked = !number && query.has("blocked");
  const paged = usePaged<Master>(withQuery(path`flows/${flow}/masters`, { number, blocked: blocked || null }), LIVE);
  const tabs = [
    { label: "All", href: address(["air", flow]), current: !blocked && !number },
    { label: "Cannot fly", href: address(["air", flow], { blocked: true }), current: blocked },
  ];
  return (
    <Page title="Air" sentence={<Headline flow={flow} />} actions={<FlowChoice kind="air" flow={flow} />}>
      <Card flush>
        <div class="toolbar row">
          <div class="grow"><Tabs pills tabs={tabs} /></div>
          <Filter label="Master number" value={number}
            addressOf={(typed) => address(["air", flow], { number: typed })} />
        </div>
        <PagedTable paged={paged} columns={columnsFor(flow)} rowKey={({ master }) => master}
          empty={<NoMasters number={number} blocked={blocked} />} />
      </Card>
    </Page>
  );
}
