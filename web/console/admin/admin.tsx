import type { VNode } from "preact";
import {
  address, capital, Card, Empty, Page, PagedTable, type ScreenProps, Sentence, Tabs, Time, usePaged, withQuery,
} from "../../ui";
import { FlowFilter } from "../parts";
import { useSession } from "../session";
import { Codes } from "./codes";
import { Tokens, Users } from "./parties";

interface Act {
  id: number;
  time: string;
  who: string;
  flow: string;
  action: string;
}

function Audit({ flow }: { flow: string | null }): VNode {
  return (
    <>
      <FlowFilter all parts={["admin", "audit"]} flow={flow} />
      <Card flush>
        <PagedTable paged={usePaged<Act>(withQuery("audit", { flow }))} rowKey={({ id }) => id}
          empty={<Empty icon="user" title="Nobody has changed anything">Each repair and edit is kept here.</Empty>}
          columns={[
            { title: "When", cell: ({ time }) => <Time at={time} seconds /> },
            { title: "Who", cell: ({ who }) => <strong>{who}</strong> },
            { title: "What", cell: ({ action }) => <Sentence text={capital(action)} /> },
            { title: "Flow", kind: "tight", cell: (act) => act.flow },
          ]} />
      </Card>
    </>
  );
}

export function Admin({ params, query }: ScreenProps<string>): VNode {
  const { mayAdminister, flows } = useSession(), flow = query.get("flow"), coded = flow ?? flows[0]?.name;
  const tabs = [
    mayAdminister && { key: "users", label: "Users", view: <Users /> },
    mayAdminister && { key: "tokens", label: "Tokens", view: <Tokens /> },
    coded !== undefined && { key: "codes", label: "Code tables", view: <Codes flow={coded} /> },
    { key: "audit", label: "Audit trail", view: <Audit flow={flow} /> },
  ].filter((tab) => tab !== false);
  const shown = tabs.find(({ key }) => key === params.tab) ?? tabs[0];
  return (
    <Page title="Admin"
      sentence={`${mayAdminister ? "Who can do what, which" : "Which"} codes were added, and what people have done.`}>
      <Tabs tabs={tabs.map((tab) => (
        { label: tab.label, href: address(["admin", tab.key]), current: tab === shown }))} />
      {shown?.view}
    </Page>
  );
}
