/** What stands above each of Dispatch's lists. */
import type { ComponentChildren, VNode } from "preact";
import { LIVE, Page, path, Tabs, useLoad } from "../../../ui";
import { useSession } from "../../session";
import { FlowChoice } from "../shared";
import { NewLoad } from "./load-edits";
import type { Day } from "./types";
import { at, today } from "./words";

export function useDay(flow: string, date: string | null): Day | undefined {
  return useLoad<Day>(date && path`flows/${flow}/days/${date}`, LIVE).data;
}

function counted(label: string, n?: number): string {
  return n ? `${label} (${n.toLocaleString()})` : label;
}

/** `tab` is the last part of the address. `sentence` is given today's counts, once they have come. */
export function Frame({ flow, tab, date = today(), sentence, children }: {
  flow: string; tab: string; date?: string; sentence: (now: Day) => ComponentChildren;
  children: ComponentChildren | ((now?: Day) => ComponentChildren);
}): VNode {
  const now = useDay(flow, today());
  const labels = {
    "": "Board",
    open: counted("Left open", now?.left_open),
    conflicts: counted("Conflicts", now?.conflicts),
    proofs: "Proofs",
    drivers: "Drivers",
  };
  const tabs = Object.entries(labels).map(([name, label]) =>
    ({ label, href: name ? at.tab(flow, name) : at.board(flow), current: name === tab }));
  const actions = (
    <><FlowChoice kind="epod" flow={flow} />{useSession().mayOperate && <NewLoad flow={flow} date={date} />}</>
  );
  return (
    <Page title="Dispatch" sentence={(now && sentence(now)) || <>&nbsp;</>} actions={actions}>
      <Tabs tabs={tabs} />
      {typeof children === "function" ? (children as (now?: Day) => ComponentChildren)(now) : children}
    </Page>
  );
}
