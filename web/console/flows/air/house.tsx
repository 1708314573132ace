import type { VNode } from "preact";
import {
  address, Badge, Button, Card, type Column, Empty, Facts, LIVE, Loaded, Notice, Page, path, type ScreenProps,
  Sentence, Table, Time, useLoad,
} from "../../../ui";
import { to } from "../../links";
import { useSession } from "../../session";
import { Cancel, ClearRejection, EnterGoods, Keep, Restore } from "./acts";
import type { EarlierFhl, HouseInFull, Receiver, Reply } from "./types";
import { DELIVERY_STATES, houseMark, houseSentence, RECEIVER_ROLES, replyMark, weightOf } from "./words";

interface Props {
  flow: string;
  master: string;
  house: HouseInFull;
}

function Questions({ flow, master, house: { house, amended, also_on, fhl } }: Props): VNode {
  const { mayOperate } = useSession(), of = { flow, master, house }, look = { small: true };
  return (
    <>
      {amended && (
        <Notice tone="warn" action={mayOperate && <Keep {...of} text="Keep cancelled" />}>
          A file has brought new data since it was cancelled. That is shown here, and goes out only if it is restored.
        </Notice>
      )}
      {also_on.map((other) => (
        <Notice key={other} tone="warn" action={mayOperate && (
          <div class="row">
            <Cancel {...of} master={other} text={`Cancel on ${other}`} look={look} queued />
            <Cancel {...of} text={`Cancel on ${master}`} look={look} queued={!!fhl} />
            <Keep {...of} text="Keep both" />
          </div>
        )}>
          It is on master <a href={address(["air", flow, other, house])}>{other}</a> too, and counts towards both.
        </Notice>
      ))}
    </>
  );
}

/** Each side's FHL has its own version and header. Unless one was chosen, it is the one that the status is about. */
function shownReceiver({ receivers, reply, fhl }: HouseInFull, chosen: string | null): Receiver | undefined {
  const takers = receivers.filter(({ role }) => role === "receiver");
  return receivers.find(({ partner }) => partner === chosen)
    ?? takers.find(({ partner }) => reply?.rejected && partner === reply.partner)
    ?? takers.find((one) => one.fhl?.delivery.state === fhl?.delivery.state);
}

function LastFhl({ house: found, shown }: { house: HouseInFull; shown?: Receiver }): VNode {
  const { house, remark, state } = found, { fhl, reply } = shown ?? found;
  const timeline = <Button small href={to.search(house)}>Timeline</Button>;
  if (!fhl) return <Card flush title="FHL" actions={timeline}><Empty icon="send" title="None has been sent" /></Card>;
  const replied = reply && reply.time >= fhl.queued && <>; answered <Time at={reply.time} /></>;
  const { state: delivery, id } = fhl.delivery;
  const actions = (
    <>
      <Badge {...DELIVERY_STATES[delivery]} />
      {delivery === "refused" && id && <Button small href={to.case(id)}>Open case</Button>}
      {timeline}
    </>
  );
  return (
    <Card title={shown ? `Last FHL to ${shown.partner}` : "Last FHL"} actions={actions}
      note={<>Queued <Time at={fhl.queued} /> as {fhl.name}{replied}</>}>
      {remark && state !== "stopped" && <Notice tone="warn"><Sentence text={remark} /></Notice>}
      <pre tabIndex={0}>{fhl.text}</pre>
    </Card>
  );
}

function replyOf({ reply }: { reply: Reply | null }): VNode | string {
  return reply ? <><Badge {...replyMark(reply)} /><small>{reply.text}</small></> : "–";
}

function Receivers({ flow, master, house: { house, receivers }, shown }: Props & { shown?: Receiver }): VNode {
  const columns: Column<Receiver>[] = [
    { title: "Partner", cell: ({ partner, role }) => <>{partner}<small>{RECEIVER_ROLES[role]}</small></> },
    { title: "Last FHL", cell: ({ fhl }) => (fhl ? <Time at={fhl.queued} /> : "–") },
    { title: "Status", cell: ({ fhl }) => fhl && <Badge {...DELIVERY_STATES[fhl.delivery.state]} /> },
    { title: "Reply", cell: replyOf },
    { title: "", kind: "actions", cell: ({ partner, fhl }) => fhl && partner !== shown?.partner && (
      <Button small kind="quiet" href={address(["air", flow, master, house], { to: partner })}>Show FHL</Button>) },
  ];
  return (
    <Card flush title="Receivers"><Table columns={columns} rows={receivers} rowKey={({ partner }) => partner} /></Card>
  );
}

function EarlierFhls({ fhls }: { fhls: EarlierFhl[] }): VNode {
  const columns: Column<EarlierFhl>[] = [
    { title: "Queued", kind: "tight", cell: ({ queued }) => <Time at={queued} /> },
    { title: "Said", cell: ({ text }) => text.split("\r\n").slice(1, 3).map((line) => <div><code>{line}</code></div>) },
    { title: "Status", cell: ({ delivery }) => <Badge {...DELIVERY_STATES[delivery.state]} /> },
    { title: "Reply", cell: replyOf },
  ];
  return <Card flush title="Earlier FHLs"><Table columns={columns} rows={fhls} rowKey={({ name }) => name} /></Card>;
}

function Actions({ flow, master, house }: Props): VNode {
  const of = { flow, master, house: house.house };
  if (house.state === "cancelled") return <Restore {...of} />;
  return (
    <>
      {house.reply?.rejected && <ClearRejection {...of} />}
      <Cancel {...of} queued={!!house.fhl} />
      {house.state !== "stored" && (
        <EnterGoods {...of} goods={house} look={{ kind: house.pieces ? undefined : "primary" }} />
      )}
    </>
  );
}

export function HouseScreen({ params, query }: ScreenProps<"flow" | "master" | "house">): VNode {
  const { flow, master, house } = params;
  const load = useLoad<HouseInFull>(path`flows/${flow}/masters/${master}/houses/${house}`, LIVE), { data } = load;
  const actions = useSession().mayOperate && data && <Actions flow={flow} master={master} house={data} />;
  const shown = data && shownReceiver(data, query.get("to"));
  const trail = [
    { label: "Air", href: address(["air", flow]) },
    { label: master, href: address(["air", flow, master]) },
  ];
  return (
    <Page title={house} trail={trail} badge={data && <Badge {...houseMark(data)} />} actions={actions}
      sentence={data && houseSentence(data)}>
      <Loaded load={load}>{(found) => (
        <>
          <Questions flow={flow} master={master} house={found} />
          <Card>
            <Facts facts={{
              Goods: found.goods ?? "–", Pieces: found.pieces ?? "–", Weight: weightOf(found),
              Shipper: found.shipper ?? "–", Consignee: found.consignee ?? "–",
              Tracking: found.tracking_ids.join(", ") || "–", Changed: <Time at={found.received} />,
              ...(found.owner && { Owner: found.owner }),
            }} />
          </Card>
          {found.receivers.length > 0 && <Receivers flow={flow} master={master} house={found} shown={shown} />}
          <LastFhl house={found} shown={shown} />
          {found.earlier_fhls.length > 0 && <EarlierFhls fhls={found.earlier_fhls} />}
        </>
      )}</Loaded>
    </Page>
  );
}
