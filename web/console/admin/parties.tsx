/** Users and tokens. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  ActionButton, Badge, Button, capital, Card, type Column, Dialog, DialogButton, Empty, Field, PagedTable, path, Select,
  send, Time, usePaged,
} from "../../ui";
import { SignOnUser } from "../flows/epod/sign-on";
import { Whose } from "../parts";
import { type Role, useSession } from "../session";
import type { Party } from "../types";

const ROLES: Record<Role, string> = {
  viewer: "Reads everything.",
  operator: "Also repairs, resends, pauses and edits business data.",
  admin: "Also manages users and tokens.",
  partner: "Sends to its flows, and sees only what it sent.",
  driver: "Uses the phone app, for its own loads.",
};

function Rights({ party }: { party?: Party }): VNode {
  const [role, setRole] = useState(party?.role ?? "viewer");
  const flows = new Set([...useSession().flows.map(({ name }) => name), ...(party?.flows ?? [])]);
  const ticked = party?.follows_configuration ? [] : party?.flows ?? [];
  return (
    <>
      <Select label="Role" name="role" options={Object.keys(ROLES)} value={role} hint={ROLES[role]}
        onChange={(chosen) => setRole(chosen as Role)} />
      {role === "partner" && (
        <Field label="Partner" name="partner" defaultValue={party?.partner ?? ""}
          hint="Whose it is, as the configuration names them. If this is empty, the name above." />
      )}
      <fieldset class="field">
        <legend>Limit to these flows</legend>
        <div class="row choices">
          {[...flows].map((flow) => (
            <label key={flow} class="row">
              <input type="checkbox" name="flows" value={flow} defaultChecked={ticked.includes(flow)} />{flow}
            </label>
          ))}
        </div>
        <small>
          With none ticked, {role === "partner" ? "it has those that the configuration gives its partner"
            : "every flow is open"}.
        </small>
      </fieldset>
    </>
  );
}

const COLUMNS: Column<Party>[] = [
  { title: "Name", cell: ({ name, disabled }) => (
    <span class="row"><strong>{name}</strong>{disabled && <Badge>Disabled</Badge>}</span>) },
  { title: "Role", cell: ({ role, partner }) => <span class="row">{capital(role)}<Whose partner={partner} /></span> },
  { title: "Flows", cell: ({ flows, partner, follows_configuration }) => (
    <>
      {flows.join(", ") || <span class="faint">{partner ? "None" : "All"}</span>}
      {follows_configuration && <small>As configured</small>}
    </>) },
  { title: "Added", cell: ({ created }) => <Time at={created} /> },
];

const NEW_PASSWORD = { name: "password", type: "password", autocomplete: "new-password", minLength: 8 } as const;

function UserActions({ user }: { user: Party }): VNode {
  const { name, disabled } = user;
  const change = (what: object): Promise<unknown> => send("PATCH", path`users/${name}`, what);
  const save = ({ role, partner, password }: Record<string, string>, data: FormData): Promise<string> =>
    change({ role, partner, flows: data.getAll("flows"), password: password || undefined })
      .then(() => `${name} is changed.`);
  const toggle = (): Promise<string> =>
    change({ disabled: !disabled }).then(() => `${name} ${disabled ? "can sign in again" : "is shut out"}.`);
  return name === useSession().name ? <Button small kind="quiet" href="#/account">Your account</Button> : (
    <>
      <SignOnUser user={user} />
      <DialogButton text="Edit" look={{ small: true }} title={`Edit ${name}`} submit="Save" action={save}>
        <Rights party={user} />
        <Field label="New password" {...NEW_PASSWORD} hint="Leave it empty to keep the present one." />
      </DialogButton>
      <ActionButton small action={toggle}>{disabled ? "Enable" : "Disable"}</ActionButton>
    </>
  );
}

export function Users(): VNode {
  const add = (values: Record<string, string>, data: FormData): Promise<string> =>
    send("POST", "users", { ...values, flows: data.getAll("flows") }).then(() => `${values.name} can sign in.`);
  const button = (
    <DialogButton text="Add a user" look={{ kind: "primary", icon: "plus" }} title="Add a user" submit="Add"
      action={add}>
      <Field label="Name" name="name" required />
      <Field label="Password" {...NEW_PASSWORD} required hint="8 characters or more." />
      <Rights />
    </DialogButton>
  );
  return (
    <Card flush title="Users" note="People who can sign in. A change holds at once." actions={button}>
      <PagedTable paged={usePaged<Party>("users")} rowKey={({ name }) => name}
        columns={[...COLUMNS, { title: "", kind: "actions", cell: (user) => <UserActions user={user} /> }]} />
    </Card>
  );
}

function Revoke({ name }: { name: string }): VNode {
  return (
    <DialogButton text="Revoke" look={{ small: true }} title={`Revoke ${name}?`} submit="Revoke" danger
      action={() => send("DELETE", path`tokens/${name}`).then(() => `${name} is revoked.`)}>
      <p>Whatever uses this token is refused from now on.</p>
    </DialogButton>
  );
}

export function Tokens(): VNode {
  const [secret, setSecret] = useState("");
  const make = async (values: Record<string, string>, data: FormData): Promise<void> =>
    setSecret((await send<{ token: string }>("POST", "tokens", { ...values, flows: data.getAll("flows") })).token);
  const button = (
    <DialogButton text="Make a token" look={{ kind: "primary", icon: "plus" }} title="Make a token" submit="Make"
      action={make}>
      <Field label="Name" name="name" required hint="The system that will use it." />
      <Rights />
    </DialogButton>
  );
  return (
    <Card flush title="Tokens" note="Other systems call the API with these." actions={button}>
      <PagedTable paged={usePaged<Party>("tokens")} rowKey={({ name }) => name}
        empty={<Empty icon="lock" title="There are no tokens">Make one for each system that sends or reads.</Empty>}
        columns={[...COLUMNS, { title: "", kind: "actions", cell: ({ name }) => <Revoke name={name} /> }]} />
      {secret && (
        <Dialog title="Copy the token now" onClose={() => setSecret("")}>
          <div class="stack">
            <Field label="Token" value={secret} readOnly onFocus={(event) => event.currentTarget.select()}
              hint="It is shown this once. The hub keeps only its digest." />
            <div class="row end"><Button kind="primary" onClick={() => setSecret("")}>Done</Button></div>
          </div>
        </Dialog>
      )}
    </Card>
  );
}
