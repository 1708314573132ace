import type { VNode } from "preact";
import {
  Button, capital, Card, count, Empty, LIVE, type Listing, Loaded, Page, PagedTable, type ScreenProps,
  Sentence, Time, useLoad, usePaged, withQuery,
} from "../../ui";
import { type GroupKey, to } from "../links";
import { FlowFilter, Item, sum, Whose } from "../parts";
import { useSession } from "../session";
import type { Group, ListedCase } from "../types";
import { AddCode, Discard, Give, Retry } from "./repairs";

export const groupId = ({ flow, code, detail }: GroupKey): string => JSON.stringify([flow, code, detail]);

/** The group is undefined while it loads, and once it is empty. */
export function useGroup(key: GroupKey): Group | undefined {
  const load = useLoad<Listing<Group>>(withQuery("cases/groups", { flow: key.flow }), LIVE);
  return load.data?.items.find((group) => groupId(group) === groupId(key));
}

export function GroupItem({ group }: { group: Group }): VNode {
  const actions = (
    <>
      {useSession().mayOperate && (group.table ? <AddCode small group={group} />
        : !group.overridable && <Retry small cases={group} n={group.count} />)}
      <Button small href={to.group(group)}>Open</Button>
    </>
  );
  return (
    <Item icon="hospital" tone="bad" actions={actions}
      title={<a href={to.group(group)}>{group.count.toLocaleString()} × {group.title}</a>}>
      {group.flow}{group.partner && ` · from ${group.partner}`} · since <Time at={group.since} />
      <p><Sentence text={group.cause} /></p>
    </Item>
  );
}

function verdict(groups: Group[]): string {
  if (groups.length === 0) return "Nothing waits for a person.";
  const cases = count(sum(groups, (group) => group.count), "case waits", "cases wait");
  return `${cases} for a person, with ${count(groups.length, "cause")}.`;
}

export function Hospital({ query }: ScreenProps): VNode {
  const flow = query.get("flow"), load = useLoad<Listing<Group>>(withQuery("cases/groups", { flow }), LIVE);
  return (
    <Page title="Hospital" sentence={load.data && verdict(load.data.items)}>
      <FlowFilter all parts={["hospital"]} flow={flow} />
      <Card flush>
        <Loaded load={load}>
          {({ items }) => items.length > 0
            ? <ul class="items">{items.map((group) => <GroupItem key={groupId(group)} group={group} />)}</ul>
            : <Empty icon="good" title="The hospital is empty">Data that cannot be used would wait here.</Empty>}
        </Loaded>
      </Card>
    </Page>
  );
}

export function GroupScreen({ query }: ScreenProps): VNode {
  const key = { flow: query.get("flow") ?? "", code: query.get("code") ?? "", detail: query.get("detail") ?? "" };
  const group = useGroup(key), paged = usePaged<ListedCase>(withQuery("cases", key), LIVE);
  const actions = useSession().mayOperate && group && (
    <>
      <Discard cases={key} n={group.count} />
      {!group.overridable && <Retry cases={key} n={group.count} />}
      <Give cases={key} n={group.count} of={group} />
      <AddCode group={group} />
    </>
  );
  return (
    <Page title={capital(group?.title ?? `${key.code.replaceAll("-", " ")} ${key.detail}`)} actions={actions}
      trail={[{ label: "Hospital", href: to.hospital() }, { label: key.flow, href: to.hospital(key.flow) }]}
      sentence={group && (
        <>{count(group.count, "case has", "cases have")} this cause, the oldest since <Time at={group.since} />.
          {group.overridable && " Open one to apply it anyway."}</>
      )}>
      <Card flush>
        <PagedTable paged={paged} rowKey={({ id }) => id}
          empty={<Empty icon="good" title="No case has this cause any more" />}
          columns={[
            { title: "Case", cell: ({ id, key: its, file, partner }) => (
              <><a href={to.case(id)}>{its || `Case ${id}`}</a> <Whose partner={partner} /><small>{file}</small></>) },
            { title: "Cause", cell: ({ cause }) => <Sentence text={cause ?? ""} /> },
            { title: "Since", cell: ({ since }) => <Time at={since} /> },
            { title: "Held behind it", kind: "number", cell: ({ held, key: its }) => (
              held > 0 ? <a href={to.search(its)}>{held}</a> : <span class="faint">None</span>) },
          ]} />
      </Card>
    </Page>
  );
}
