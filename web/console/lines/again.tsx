import type { VNode } from "preact";
import { DialogButton, go, path, send } from "../../ui";
import { to } from "../links";
import { useSession } from "../session";
import type { Delivery } from "../types";

export function Replay({ id, name }: { id: number; name: string }): VNode | null {
  const replay = async (): Promise<string> => {
    go(to.arrival((await send<{ id: number }>("POST", path`arrivals/${id}/replay`)).id));
    return "It has been taken in again.";
  };
  return !useSession().mayOperate ? null : (
    <DialogButton text="Replay" look={{ icon: "retry" }} title="Replay this file?" submit="Replay" action={replay}>
      <p><strong>{name}</strong> is taken in again, as a new arrival. Receivers may get its data a second time.</p>
    </DialogButton>
  );
}

export function Resend({ delivery }: { delivery: Delivery }): VNode | null {
  const resend = (): Promise<string> =>
    send("POST", path`deliveries/${delivery.id}/resend`).then(() => "It is queued.");
  return !useSession().mayOperate || !["delivered", "discarded"].includes(delivery.state) ? null : (
    <DialogButton text="Resend" look={{ icon: "retry", kind: "quiet", small: true }} title="Send this again?"
      submit="Resend" action={resend}>
      <p><strong>{delivery.name}</strong> goes to {delivery.to} again, with the same bytes.</p>
    </DialogButton>
  );
}
