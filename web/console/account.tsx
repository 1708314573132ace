import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Card, Field, Form, list, Page, send } from "../ui";
import { useSession } from "./session";

export function Account(): VNode {
  const { name, role, limited, flows, version } = useSession(), [changes, setChanges] = useState(0);
  const change = async ({ again, ...passwords }: Record<string, string>): Promise<string> => {
    if (again !== passwords.new) throw new Error("The two new passwords differ.");
    await send("PUT", "session/password", passwords);
    setChanges(changes + 1);
    return "Your password is changed.";
  };
  const reach = limited ? list(flows.map((flow) => flow.name)) : "every flow";
  return (
    <Page title="Your account" sentence={`You are ${name}, with the ${role} role for ${reach}.`}>
      <div class="narrow">
        <Card title="Password" note="Changing it signs you out everywhere else.">
          <Form key={changes} submit="Change password" action={change}>
            <Field label="Present password" name="old" type="password" autocomplete="current-password" required />
            <Field label="New password" name="new" type="password" autocomplete="new-password" minLength={8} required
              hint="8 characters or more." />
            <Field label="New password again" name="again" type="password" autocomplete="new-password" required />
          </Form>
        </Card>
      </div>
      <small class="faint">
        Crossdock {version}. Times are in this browser's zone, {Intl.DateTimeFormat().resolvedOptions().timeZone}.
      </small>
    </Page>
  );
}
