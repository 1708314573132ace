/** What an operator can do about deliveries that cannot get through. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { count, DialogButton, Notice, path, Select, send } from "../../ui";
import { US } from "../parts";
import { useSession } from "../session";
import type { Delivery, Endpoint, Flow } from "../types";

export function GiveUp({ delivery: { id, name, to, state } }: { delivery: Delivery }): VNode | null {
  const discard = (): Promise<string> => send("POST", path`deliveries/${id}/discard`).then(() => "It is discarded.");
  return !useSession().mayOperate || state !== "waiting" ? null : (
    <DialogButton text="Give up" look={{ icon: "trash", kind: "quiet", small: true }} danger submit="Give up"
      title="Give this delivery up?" action={discard}>
      <p>The hub stops trying to deliver <strong>{name}</strong> to {to}, and whatever waits behind it goes on.</p>
    </DialogButton>
  );
}

/** Several destinations may show one URL, if they mail different people or differ in a secret. */
function nameAmong(all: Endpoint[], { id, url, receivers }: Endpoint): string {
  const alike = all.filter((other) => other.url === url);
  return alike.length < 2 ? url : receivers ? `${url} for ${receivers}`
    : `${url} (number ${all.findIndex((other) => other.id === id) + 1})`;
}

/** It starts at the destinations of the partner that the deliveries were meant for. Another must be chosen. */
function Target({ from, others }: { from: Endpoint; others: Endpoint[] }): VNode {
  const meant = from.partner ?? US, [side, setSide] = useState(meant);
  const sides = [...new Set([meant, ...others.map(({ partner }) => partner ?? US)])];
  const its = others.filter(({ partner }) => (partner ?? US) === side);
  return (
    <>
      {sides.length > 1 && <Select label="Whose" name="side" options={sides} value={side} onChange={setSide} />}
      {its.length > 0 ? <Select key={side} label="To" name="to" options={its.map((one) => nameAmong(its, one))} />
        : <Notice tone="info">No such destination is left for {from.partner ?? "our own systems"}.</Notice>}
      {side !== meant && side !== US && (
        <Notice tone="warn">{side} will get what was meant for {from.partner ?? "our own systems"}.</Notice>
      )}
    </>
  );
}

/** For a destination that has left the configuration. */
export function BacklogActions({ flow, from }: { flow: Flow; from: Endpoint }): VNode {
  const others = flow.endpoints.filter(({ id, configured, role }) => id && configured && role === from.role);
  const clear = async (verb: "move" | "discard", body?: object): Promise<string> => {
    const target = path`flows/${flow.name}/endpoints/${String(from.id)}/${verb}`;
    const done = await send<{ count: number }>("POST", target, body);
    return `${count(done.count, "delivery is", "deliveries are")} ${verb === "move" ? "moved" : "discarded"}.`;
  };
  const move = async ({ side = from.partner ?? US, to }: Record<string, string>): Promise<string> => {
    const its = others.filter(({ partner }) => (partner ?? US) === side);
    const chosen = its.find((one) => nameAmong(its, one) === to);
    if (!chosen) throw new Error("Choose a destination.");
    return clear("move", { to: chosen.id, to_partner: chosen.partner ?? undefined });
  };
  return (
    <>
      <DialogButton text="Discard" look={{ icon: "trash", small: true }} danger submit="Discard"
        title="Discard what waits?" action={() => clear("discard")}>
        <p>Nothing that waits for <strong>{from.url}</strong> is sent. Search still finds it.</p>
      </DialogButton>
      {others.length > 0 && (
        <DialogButton text="Move" look={{ icon: "send", small: true }} submit="Move" title="Move what waits?"
          action={move}>
          <p>All that waits for <strong>{from.url}</strong> goes to another destination. Check that it may have it.</p>
          <Target from={from} others={others} />
        </DialogButton>
      )}
    </>
  );
}
