/** What an operator can do about cases: one, or a whole group. */
import type { VNode } from "preact";
import { ActionButton, count, DialogButton, path, send, Sentence } from "../../ui";
import type { GroupKey } from "../links";
import type { Group, ListedCase } from "../types";

export type Cases = GroupKey | { ids: number[] };

const OUTCOMES = { retry: "queued again", discard: "discarded", give: "queued again, with the right to the records" };

async function repair(verb: keyof typeof OUTCOMES, cases: Cases): Promise<string> {
  const named = "ids" in cases ? cases : { flow: cases.flow, code: cases.code, detail: cases.detail };
  const done = await send<{ count: number }>("POST", `cases/${verb}`, named);
  return `${count(done.count, "case is", "cases are")} ${OUTCOMES[verb]}.`;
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

/** For cases whose sender was refused because the records are another's. For any other it shows nothing. */
export function Give({ cases, n, of: { code, partner } }: {
  cases: Cases; n: number; of: Pick<ListedCase, "code" | "partner">;
}): VNode | null {
  return code !== "not-yours" || !partner ? null : (
    <DialogButton text={`Give ${n > 1 ? "all " : ""}to ${partner}`} look={{ icon: "user" }} submit="Give"
      title={`Give the records of ${count(n, "case")} to ${partner}?`} action={() => repair("give", cases)}>
      <p>
        What <strong>{partner}</strong> sent is applied, and the records that it names become theirs. Whoever has them
        now can no longer change them, and is not told.
      </p>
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
