/** The QR code that signs a driver's phone on. */
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import qrcode from "qrcode-generator";
import { Button, Dialog, Failure, Field, Loading, Notice, path, Select, send, Time, useAction } from "../../../ui";
import { useSession } from "../../session";
import type { Party } from "../../types";

/** The blank modules that a scanner needs around a code. */
const MARGIN = 4;

interface Code {
  site: string;
  user: string;
  token: string;
  expires: string;
}

interface Props {
  flows: string[];
  driver: string;
}

function Picture({ text }: { text: string }): VNode {
  const code = qrcode(0, "M");
  code.addData(text);
  code.make();
  const size = code.getModuleCount(), side = size + 2 * MARGIN, places = [...Array(size).keys()];
  const squares = places.flatMap((y) => places.filter((x) => code.isDark(y, x)).map((x) => `M${x} ${y}h1v1h-1z`));
  return (
    <svg class="qr" role="img" aria-label="QR code" viewBox={`${-MARGIN} ${-MARGIN} ${side} ${side}`}>
      <path d={squares.join("")} />
    </svg>
  );
}

function Obstacle({ app: { hostname, protocol } }: { app: URL }): VNode | null {
  if (/^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(hostname)) {
    return (
      <Notice tone="warn">
        A phone cannot reach {hostname}, which is this computer's name for itself. Set <code>public_url</code> to the
        hub's HTTPS address.
      </Notice>
    );
  }
  return protocol === "https:" ? null : (
    <Notice tone="warn">
      This address is not HTTPS, which a phone needs for the camera, its position and working offline.
      Set <code>tls</code>, or <code>public_url</code> behind a proxy.
    </Notice>
  );
}

function Offer({ flow, driver }: { flow: string; driver: string }): VNode {
  const { public_url } = useSession(), { error, run } = useAction();
  const [code, setCode] = useState<Code>(), [expired, setExpired] = useState(false);
  const make = (): void => run(() => send<Code>("POST", path`flows/${flow}/drivers/${driver}/code`).then(setCode));
  useEffect(make, []);
  useEffect(() => {
    setExpired(false);
    // A new code that seems to be over already shows only that this computer's clock is wrong.
    const left = code ? Date.parse(code.expires) - Date.now() : 0;
    const timer = left > 0 ? setTimeout(() => setExpired(true), left) : undefined;
    return () => clearTimeout(timer);
  }, [code]);
  if (error) return <Failure error={error} retry={make} />;
  if (!code) return <Loading />;
  if (expired) {
    return <Notice tone="warn" action={<Button small onClick={make}>New code</Button>}>The code has expired.</Notice>;
  }

  const { site, user, token } = code;
  const app = new URL("driver/", public_url?.replace(/\/*$/, "/") ?? location.href);
  const link = `${app.href}#${new URLSearchParams({ site, user, token })}`;
  return (
    <>
      <Obstacle app={app} />
      <Picture text={link} />
      <p>
        Scan it with the phone's camera. It expires at <Time at={code.expires} />. Until then anyone who has it can
        sign on as <strong>{user}</strong>.
      </p>
      <Field label="Or send this link" value={link} readOnly onFocus={(event) => event.currentTarget.select()} />
    </>
  );
}

function SignOnDialog({ flows, driver, onClose }: Props & { onClose: () => void }): VNode {
  const [flow, setFlow] = useState(flows[0] ?? "");
  return (
    <Dialog title={`Sign on the phone of ${driver}`} onClose={onClose}>
      <div class="stack">
        {flows.length > 1 && <Select label="Flow" options={flows} value={flow} onChange={setFlow} />}
        <Offer key={flow} flow={flow} driver={driver} />
        <div class="row end"><Button kind="primary" onClick={onClose}>Done</Button></div>
      </div>
    </Dialog>
  );
}

/** `quiet` shows only its icon. */
export function SignOn({ quiet, ...props }: Props & { quiet?: boolean }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button small kind={quiet ? "quiet" : undefined} icon="qr" label={`Sign on the phone of ${props.driver}`}
        onClick={() => setOpen(true)}>{!quiet && "Sign on a phone"}</Button>
      {open && <SignOnDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

/** Nothing, unless the user can drive for some flow. */
export function SignOnUser({ user }: { user: Party }): VNode | null {
  const flows = useSession().flowsOf("epod").filter((flow) => user.flows.length === 0 || user.flows.includes(flow));
  const drives = user.role === "driver" && !user.disabled && flows.length > 0;
  return drives ? <SignOn flows={flows} driver={user.name} /> : null;
}
