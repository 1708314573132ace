import type { VNode } from "preact";
import { Card, Field, Form, send } from "../ui";
import type { Me } from "./session";

export function SignIn({ onSignedIn }: { onSignedIn: (me: Me) => void }): VNode {
  return (
    <main class="gate">
      <img src="assets/logo.svg" alt="" width="44" height="44" />
      <h1>Sign in to Crossdock</h1>
      <Card>
        <Form submit="Sign in" action={(values) => send<Me>("POST", "session", values).then(onSignedIn)}>
          <Field label="Name" name="name" autocomplete="username" autocapitalize="none" required autofocus />
          <Field label="Password" name="password" type="password" autocomplete="current-password" required />
        </Form>
      </Card>
      <small class="faint">The first user is added on the hub's machine, with <code>crossdock user add</code>.</small>
    </main>
  );
}
