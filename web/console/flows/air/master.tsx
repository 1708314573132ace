import type { VNode } from "preact";
import {
  ActionButton, address, Badge, Button, Card, type Column, Empty, Facts, LIVE, Loaded, Page, PagedTable, path,
  type ScreenProps, Sentence, Table, Tabs, Time, useLoad, usePaged, withQuery,
} from "../../../ui";
import { to } from "../../links";
import { useSession } from "../../session";
import type { ListedCase } from "../../types";
import { submit } from "../shared";
import { EnterGoods } from "./acts";
import type { House, Master } from "./types";
import { countHouses, HOUSE_STATES, houseSentence, MASTER_STATES, routeOf, weightOf } from "./words";

function Cases({ cases }: { cases: ListedCase[] }): VNode {
  const columns: Column<ListedCase>[] = [
    { title: "House", kind: "tight", cell: ({ id, key }) => (
      <a href={to.case(id)}>{key.split("_")[1] ?? "All"}</a>) },
    { title: "Why", cell: ({ cause }) => <span class="soft"><Sentence text={cause ?? ""} /></span> },
    { title: "", kind: "actions", cell: ({ id }) => <Button small href={to.case(id)}>Open case</Button> },
  ];
  return <Card flush title="In the hospital"><Table columns={columns} rows={cases} rowKey={({ id }) => id} /></Card>;
}

function Houses({ flow, master, blocked }: { flow: string; master: string; blocked: boolean }): VNode {
  const { mayOperate } = useSession();
  const paged = usePaged<House>(withQuery(path`flows/${flow}/masters/${master}/houses`, { blocked }), LIVE);
  const wantsGoods = (house: House): boolean => mayOperate && house.state === "incomplete" && !house.pieces;
  const columns: Column<House>[] = [
    { title: "House", kind: "tight", cell: ({ house }) => <a href={address(["air", flow, master, house])}>{house}</a> },
    { title: "Status", cell: (house) => <Badge {...HOUSE_STATES[house.state]} /> },
    { title: "Why", cell: (house) => <span class="soft">{houseSentence(house)}</span> },
    { title: "Goods", cell: ({ goods, consignee }) => <>{goods}<small>{consignee}</small></> },
    { title: "Pieces and weight", kind: "number", cell: (house) => (wantsGoods(house)
      ? <EnterGoods flow={flow} master={master} house={house} look={{ small: true }} />
      : <>{house.pieces && `${house.pieces} · `}{weightOf(house)}</>) },
    { title: "Last FHL", kind: "number", cell: ({ fhl }) => (fhl ? <Time at={fhl.queued} /> : "–") },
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
  const target = path`flows/${flow}/masters/${master}`, load = useLoad<Master>(target, LIVE), { data } = load;
  const sendNow = useSession().mayOperate && data?.pending && (
    <ActionButton kind="primary" icon="send"
      action={() => submit("POST", `${target}/send`, "Its FHLs are on their way.")}>Send now</ActionButton>
  );
  return (
    <Page title={master} trail={[{ label: "Air", href: address(["air", flow]) }]} sentence={data?.summary}
      badge={data && <Badge {...MASTER_STATES[data.state]} />} actions={sendNow}>
      <Loaded load={load}>{(found) => (
        <>
          {found.origin && (
            <Card>
              <Facts facts={{
                Route: routeOf(found), Flight: found.flight, Houses: countHouses(found), Pieces: found.pieces || "–",
                Weight: weightOf(found), Changed: <Time at={found.changed} />,
              }} />
            </Card>
          )}
          {!!found.cases?.length && <Cases cases={found.cases} />}
          <Houses flow={flow} master={master} blocked={query.has("blocked")} />
        </>
      )}</Loaded>
    </Page>
  );
}
