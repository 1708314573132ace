/** What an operator can do about deliveries that cannot get through. */
import type { VNode } from "preact";
import { count, DialogButton, path, Select, send } from "../../ui";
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

/** For a destination that has left the configuration. */
export function BacklogActions({ flow, from }: { flow: Flow; from: Endpoint }): VNode {
  const others = flow.endpoints.filter(({ configured, role }) => configured && role === from.role);
  const clear = async (verb: "move" | "discard", body?: { to?: number }): Promise<string> => {
    const done = await send<{ count: number }>("POST", path`flows/${flow.name}/endpoints/${from.id}/${verb}`, body);
    return `${count(done.count, "delivery is", "deliveries are")} ${verb === "move" ? "moved" : "discarded"}.`;
  };
  return (
    <>
      <DialogButton text="Discard" look={{ icon: "trash", small: true }} danger submit="Discard"
        title="Discard what waits?" action={() => clear("discard")}>
        <p>Nothing that waits for <strong>{from.url}</strong> is sent. Search still finds it.</p>
      </DialogButton>
      {others.length > 0 && (
        <DialogButton text="Move" look={{ icon: "send", small: true }} submit="Move" title="Move what waits?"
          action={(values) => clear("move", { to: others.find((one) => nameAmong(others, one) === values.to)?.id })}>
          <p>All that waits for <strong>{from.url}</strong> goes to another destination. Check that it may have it.</p>
          <Select label="To" name="to" options={others.map((one) => nameAmong(others, one))} />
        </DialogButton>
      )}
    </>
  );
}
