import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { phone } from "../core/book";
import { type Driver, isSignedOn, lastDriver, signOn } from "../core/session";
import { Button, Field, Insecure, Note } from "./parts";

export interface Invitation extends Driver { token: string }

const AS_TYPED = { required: true, autocapitalize: "none", autocorrect: "off", spellcheck: false } as const;
const OLD_CODE = "That code no longer works. Ask the office for a new one, or type your password.";

export function SignOn({ invitation, onDone }: { invitation?: Invitation; onDone: () => void }): VNode {
  const [site, setSite] = useState((invitation ?? lastDriver()).site);
  const [user, setUser] = useState((invitation ?? lastDriver()).user);
  const [password, setPassword] = useState("");
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");

  async function submit(secret: string): Promise<void> {
    setBusy(true);
    setError("");
    const driver = { site: site.trim(), user: user.trim() };
    const byCode = secret === invitation?.token;
    const failure = await signOn(driver, secret);
    setBusy(false);
    // Drivers come back by the link that they first scanned, long after its code has run out.
    if (!failure || (byCode && isSignedOn(driver))) onDone();
    else setError(failure.code === "AUTH" && byCode ? OLD_CODE : failure.text);
  }
  useEffect(() => {
    if (invitation?.token) void submit(invitation.token);
  }, []);

  return (
    <main class="gate">
      <header><img src="icon-192.png" alt="" /><div><h1>Crossdock</h1><p>Driver</p></div></header>
      <form class="stack" onSubmit={(event) => { event.preventDefault(); void submit(password); }}>
        <Insecure />
        <Field label="Site" value={site} onText={setSite} {...AS_TYPED} />
        <Field label="User" value={user} onText={setUser} autocomplete="username" {...AS_TYPED} />
        <Field label="Password" value={password} onText={setPassword} type="password" maxLength={1024}
          autocomplete="current-password" required />
        {error && <Note tone="bad">{error}</Note>}
        <Button look="main" busy={busy}>Sign on</Button>
        {phone.book ? <Button look="quiet" onClick={onDone}>Back to the jobs</Button>
          : <p class="hint">Or point the phone's camera at the office's QR code.</p>}
      </form>
    </main>
  );
}
