/** What an operator can do about cases: one, or a whole group. */
import type { VNode } from "preact";
import { ActionButton, count, DialogButton, path, send, Sentence } from "../../ui";
import type { GroupKey } from "../links";
import type { Group } from "../types";

export type Cases = GroupKey | { ids: number[] };

async function repair(verb: "retry" | "discard", cases: Cases): Promise<string> {
  const named = "ids" in cases ? cases : { flow: cases.flow, code: cases.code, detail: cases.detail };
  const done = await send<{ count: number }>("POST", `cases/${verb}`, named);
  return `${count(done.count, "case is", "cases are")} ${verb === "retry" ? "queued again" : "discarded"}.`;
}

export function Retry({ cases, n, small }: { cases: Cases; n: number; small?: boolean }): VNode {
  const retry = (): Promise<string> => repair("retry", cases);
  return <ActionButton small={small} icon="retry" action={retry}>{n > 1 ? "Retry all" : "Retry"}</ActionButton>;
}

/** For a case whose data is sound, but which only a person can judge. */
export function ApplyAnyway({ id, cause }: { id: number; cause: string }): VNode {
  return (
    <DialogButton text="Apply anyway" look={{ icon: "retry" }} title="Apply it anyway?" submit="Apply"
      action={() => repair("retry", { ids: [id] })}>
      <p><Sentence text={cause} /></p>
    </DialogButton>
  );
}

export function Discard({ cases, n }: { cases: Cases; n: number }): VNode {
  return (
    <DialogButton text={n > 1 ? "Discard all" : "Discard"} look={{ icon: "trash" }} danger submit="Discard"
      title={`Discard ${count(n, "case")}?`} action={() => repair("discard", cases)}>
      <p>Nothing is sent for a discarded case, and whatever is held behind it goes on. Search still finds it.</p>
    </DialogButton>
  );
}

export function AddCode({ group, small }: { group: Group; small?: boolean }): VNode | null {
  const { flow, table, detail } = group;
  if (!table) return null;
  const add = async (): Promise<string> => {
    await send("PUT", path`flows/${flow}/codes/${table}/${detail}`);
    return `${detail} is added. ${await repair("retry", group)}`;
  };
  return (
    <DialogButton text="Add the code" look={{ small, icon: "plus", kind: small ? undefined : "primary" }} action={add}
      title={`Add ${detail} to ${table}?`} submit={`Add and retry ${count(group.count, "case")}`}>
      <p>From now on, {flow} accepts <strong>{detail}</strong>. If it was mistyped, correct the record instead.</p>
    </DialogButton>
  );
}
