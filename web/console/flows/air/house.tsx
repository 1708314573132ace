import type { VNode } from "preact";
import {
  address, Badge, Button, Card, Empty, Facts, LIVE, Loaded, Notice, Page, path, type ScreenProps, Time, useLoad,
} from "../../../ui";
import { to } from "../../links";
import { useSession } from "../../session";
import { CancelOrRestore, EnterGoods } from "./acts";
import type { House } from "./types";
import { HOUSE_STATES, houseSentence, weightOf } from "./words";

function LastFhl({ house: { house, fhl, reply, remark, state } }: { house: House }): VNode {
  const timeline = <Button small href={to.search(house)}>Timeline</Button>;
  if (!fhl) return <Card flush title="FHL" actions={timeline}><Empty icon="send" title="None has been sent" /></Card>;
  const replied = reply && <>; the airline replied <Time at={reply.time} /></>;
  return (
    <Card title="Last FHL" note={<>Queued <Time at={fhl.queued} /> as {fhl.name}{replied}</>} actions={timeline}>
      {remark && state !== "stopped" && <Notice tone="warn">{remark}</Notice>}
      <pre tabIndex={0}>{fhl.text}</pre>
    </Card>
  );
}

export function HouseScreen({ params: { flow, master, house } }: ScreenProps<"flow" | "master" | "house">): VNode {
  const load = useLoad<House>(path`flows/${flow}/masters/${master}/houses/${house}`, LIVE), { data } = load;
  const actions = useSession().mayOperate && data && (
    <>
      <CancelOrRestore flow={flow} master={master} house={data} />
      {data.state !== "cancelled" && data.state !== "stored" && (
        <EnterGoods flow={flow} master={master} house={data} look={{ kind: data.pieces ? undefined : "primary" }} />
      )}
    </>
  );
  const trail = [
    { label: "Air", href: address(["air", flow]) },
    { label: master, href: address(["air", flow, master]) },
  ];
  return (
    <Page title={house} trail={trail} badge={data && <Badge {...HOUSE_STATES[data.state]} />} actions={actions}
      sentence={data && houseSentence(data)}>
      <Loaded load={load}>{(found) => (
        <>
          <Card>
            <Facts facts={{
              Goods: found.goods ?? "–", Pieces: found.pieces ?? "–", Weight: weightOf(found),
              Shipper: found.shipper ?? "–", Consignee: found.consignee ?? "–",
              Tracking: found.tracking_ids.join(", ") || "–", Changed: <Time at={found.received} />,
            }} />
          </Card>
          <LastFhl house={found} />
        </>
      )}</Loaded>
    </Page>
  );
}
