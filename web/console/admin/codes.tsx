import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Card, DialogButton, Empty, Field, Loaded, path, Select, send, Table, Time, useLoad } from "../../ui";
import { FlowFilter } from "../parts";
import { useSession } from "../session";

interface Code {
  table: string;
  code: string;
  who: string;
  added: string;
}

function Add({ flow, tables }: { flow: string; tables: string[] }): VNode {
  const [table, setTable] = useState(tables[0] ?? "");
  const add = ({ code = "" }: Record<string, string>): Promise<string> =>
    send("PUT", path`flows/${flow}/codes/${table}/${code.trim()}`).then(() => `${code} is added to ${table}.`);
  return (
    <DialogButton text="Add a code" look={{ kind: "primary", icon: "plus" }} title={`Add a code to ${flow}`}
      submit="Add" action={add}>
      <Select label="Table" options={tables} value={table} onChange={setTable} />
      <Field label="Code" name="code" required />
    </DialogButton>
  );
}

function Remove({ flow, entry: { table, code } }: { flow: string; entry: Code }): VNode {
  return (
    <DialogButton text="Remove" look={{ small: true }} title={`Remove ${code} from ${table}?`} submit="Remove" danger
      action={() => send("DELETE", path`flows/${flow}/codes/${table}/${code}`).then(() => `${code} is removed.`)}>
      <p>Data that has this code goes to the hospital from now on.</p>
    </DialogButton>
  );
}

export function Codes({ flow }: { flow: string }): VNode {
  const load = useLoad<{ tables: string[]; items: Code[] }>(path`flows/${flow}/codes`), { mayOperate } = useSession();
  const tables = load.data?.tables ?? [];
  const empty = tables.length > 0
    ? <Empty icon="board" title="No code has been added">{flow} checks against {tables.join(", ")}.</Empty>
    : <Empty icon="board" title={`${flow} uses no code table`} />;
  return (
    <>
      <FlowFilter parts={["admin", "codes"]} flow={flow} />
      <Card flush title="Added codes" note="Accepted beside those that the tables come with."
        actions={mayOperate && tables.length > 0 && <Add key={flow} flow={flow} tables={tables} />}>
        <Loaded load={load}>
          {({ items }) => (
            <Table rows={items} rowKey={({ table, code }) => `${table} ${code}`} empty={empty} columns={[
              { title: "Code", cell: ({ code }) => <strong>{code}</strong> },
              { title: "Table", cell: ({ table }) => table },
              { title: "Added by", cell: ({ who }) => who },
              { title: "When", cell: ({ added }) => <Time at={added} /> },
              mayOperate && { title: "", kind: "actions", cell: (entry) => <Remove flow={flow} entry={entry} /> },
            ]} />
          )}
        </Loaded>
      </Card>
    </>
  );
}
