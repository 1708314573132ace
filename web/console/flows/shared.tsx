/** What the screens of every kind of flow have in common. */
import type { FunctionComponent, JSX, VNode } from "preact";
import { address, go, type Look, type Screen, type ScreenProps, send, Tabs } from "../../ui";
import { useSession } from "../session";
import "./flows.css";

/** For the buttons of one row of a list. */
export const IN_A_ROW: Look = { kind: "quiet", small: true };

/** The screens at /KIND, for the caller's first flow of that kind, and at /KIND/FLOW. */
export function startScreens(kind: string, View: FunctionComponent<ScreenProps<"flow">>): Screen[] {
  function First({ query }: ScreenProps): VNode {
    return <View params={{ flow: useSession().flowsOf(kind)[0] ?? "" }} query={query} />;
  }
  return [{ path: `/${kind}`, view: First }, { path: `/${kind}/:flow`, view: View }];
}

/** Shows only where there is a choice. */
export function FlowChoice({ kind, flow }: { kind: string; flow: string }): VNode | null {
  const flows = useSession().flowsOf(kind);
  const tabs = flows.map((name) => ({ label: name, href: address([kind, name]), current: name === flow }));
  return flows.length > 1 ? <Tabs pills tabs={tabs} /> : null;
}

/** A box that narrows a list. It goes to the address for what it holds, which is undefined when that is blank. */
export function Filter({ label, value, type = "search", addressOf }: {
  label: string; value: string | null; type?: "search" | "date"; addressOf: (typed?: string) => string;
}): VNode {
  const onChange = ({ currentTarget }: JSX.TargetedEvent<HTMLInputElement>): void =>
    go(addressOf(currentTarget.value.trim() || undefined));
  return (
    <span class="filter">
      <input key={!value} type={type} aria-label={label} placeholder={label} defaultValue={value ?? ""}
        onChange={onChange} />
    </span>
  );
}

/** Sends a change, which the hub queues like a file. Gives `done`, or else what came of it instead. */
export async function submit(
  method: string, target: string, done: string, body?: object, headers?: Record<string, string>,
): Promise<string> {
  const { state, note } = await send<{ state: string; note?: string }>(method, target, body, headers);
  if (state === "waiting") return "The change is stored, and waits its turn.";
  if (state !== "done") throw new Error(`Nothing was changed. ${note}.`);
  return done;
}
