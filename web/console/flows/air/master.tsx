import type { VNode } from "preact";
import {
  address, Badge, Button, Card, type Column, Empty, Facts, LIVE, Loaded, Notice, Page, PagedTable, path,
  type ScreenProps, Sentence, Table, Tabs, Time, useLoad, usePaged, withQuery,
} from "../../../ui";
import { to } from "../../links";
import { useSession } from "../../session";
import type { ListedCase } from "../../types";
import { IN_A_ROW } from "../shared";
import { Cancel, ChooseRoute, ClearRejection, EnterGoods, SendNow } from "./acts";
import type { House, Master } from "./types";
import { countHouses, houseMark, houseSentence, MASTER_STATES, routeOf, weightOf } from "./words";

/** A case of a record whose number is wrong has its place in the file for a key. */
function houseOf({ key }: ListedCase, master: string): string | undefined {
  return new RegExp(`^${master}_(\\w+)$`).exec(key)?.[1];
}

function Cases({ flow, master, cases }: { flow: string; master: string; cases: ListedCase[] }): VNode {
  const { mayOperate } = useSession();
  const columns: Column<ListedCase>[] = [
    { title: "House", kind: "tight", cell: (one) => (
      <a href={to.case(one.id)}>{houseOf(one, master) ?? (one.key === master ? "All" : "Unknown")}</a>) },
    { title: "Why", cell: ({ cause }) => <span class="soft"><Sentence text={cause ?? ""} /></span> },
    { title: "", kind: "actions", cell: (one) => {
      const house = houseOf(one, master);
      return (
        <>
          {mayOperate && house && <Cancel flow={flow} master={master} house={house} look={IN_A_ROW} queued />}
          <Button small href={to.case(one.id)}>Open case</Button>
        </>
      );
    } },
  ];
  return <Card flush title="In the hospital"><Table columns={columns} rows={cases} rowKey={({ id }) => id} /></Card>;
}

function Rejection({ flow, master: { master, rejection } }: { flow: string; master: Master }): VNode | null {
  const clear = useSession().mayOperate && <ClearRejection flow={flow} master={master} look={{ small: true }} />;
  return rejection && (
    <Notice tone="bad" action={clear}>
      The airline rejected it <Time at={rejection.time} />, and named no house that has loaded:
      <ul>{rejection.reasons.map((reason) => <li key={reason}>{reason}</li>)}</ul>
    </Notice>
  );
}

function Actions({ flow, master }: { flow: string; master: Master }): VNode {
  const { pending, houses, origin, routes, route_chosen, waits_for } = master;
  return (
    <>
      {(routes.length > 0 || route_chosen) && <ChooseRoute flow={flow} master={master} />}
      {(pending || (waits_for && origin) || houses.undelivered > 0) && <SendNow flow={flow} master={master} />}
    </>
  );
}

function Houses({ flow, master, blocked }: { flow: string; master: string; blocked: boolean }): VNode {
  const { mayOperate } = useSession();
  const paged = usePaged<House>(withQuery(path`flows/${flow}/masters/${master}/houses`, { blocked }), LIVE);
  const wantsGoods = (house: House): boolean => mayOperate && house.state === "incomplete" && !house.pieces;
  const columns: Column<House>[] = [
    { title: "House", kind: "tight", cell: ({ house, owner }) => (
      <><a href={address(["air", flow, master, house])}>{house}</a>{owner && <small>{owner}</small>}</>) },
    { title: "Status", cell: (house) => <Badge {...houseMark(house)} /> },
    { title: "Why", cell: (house) => (
      <>
        <span class="soft">{houseSentence(house)}</span>
        {house.amended && <small>A file has new data for it.</small>}
        {house.reused && <small>It is on another master too.</small>}
      </>
    ) },
    { title: "Goods", cell: ({ goods, consignee }) => <>{goods}<small>{consignee}</small></> },
    { title: "Pieces and weight", kind: "number", cell: (house) => (wantsGoods(house)
      ? <EnterGoods flow={flow} master={master} house={house.house} goods={house} look={{ small: true }} />
      : <>{house.pieces && `${house.pieces} · `}{weightOf(house)}</>) },
    { title: "Last FHL", kind: "number", cell: ({ fhl }) => (
      fhl && fhl.delivery.state !== "unsent" ? <Time at={fhl.queued} /> : "–") },
  ];
  const tabs = [
    { label: "All", href: address(["air", flow, master]), current: !blocked },
    { label: "Need attention", href: address(["air", flow, master], { blocked: true }), current: blocked },
  ];
  return (
    <Card flush title="Houses" actions={<Tabs pills tabs={tabs} />}>
      <PagedTable paged={paged} columns={columns} rowKey={({ house }) => house}
        empty={<Empty title={blocked ? "No loaded house needs attention" : "No house has loaded"} />} />
    </Card>
  );
}

export function MasterScreen({ params: { flow, master }, query }: ScreenProps<"flow" | "master">): VNode {
  const load = useLoad<Master>(path`flows/${flow}/masters/${master}`, LIVE), { data } = load;
  const actions = useSession().mayOperate && data && <Actions flow={flow} master={data} />;
  return (
    <Page title={master} trail={[{ label: "Air", href: address(["air", flow]) }]} sentence={data?.summary}
      badge={data && <Badge {...MASTER_STATES[data.state]} />} actions={actions}>
      <Loaded load={load}>{(found) => (
        <>
          <Rejection flow={flow} master={found} />
          {found.flight !== null && (
            <Card>
              <Facts facts={{
                Route: <>{routeOf(found)}{found.route_chosen && <span class="soft"> (chosen)</span>}</>,
                Flight: found.flight || "–", Houses: countHouses(found), Pieces: found.pieces || "–",
                Weight: weightOf(found), Changed: <Time at={found.changed} />,
              }} />
            </Card>
          )}
          {!!found.cases?.length && <Cases flow={flow} master={master} cases={found.cases} />}
          <Houses flow={flow} master={master} blocked={query.has("blocked")} />
        </>
      )}</Loaded>
    </Page>
  );
}
