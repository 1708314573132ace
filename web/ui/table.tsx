import type { ComponentChildren, VNode } from "preact";
import { Button } from "./button";
import type { Paged } from "./load";
import { Loaded } from "./states";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** "number" and "actions" stand on the right, and "tight" does not wrap. */
  kind?: "number" | "actions" | "tight";
}

interface TableProps<Row> {
  /** False leaves a column out. */
  columns: (Column<Row> | false)[];
  /** Keeps a row's open dialog with it when rows come and go. */
  rowKey: (row: Row) => string | number;
  empty?: VNode;
}

export function Table<Row>({ columns, rows, rowKey, empty }: TableProps<Row> & { rows: Row[] }): VNode {
  if (rows.length === 0 && empty) return empty;
  const shown = columns.filter((column) => column !== false);
  return (
    <div class="scroll">
      <table>
        <thead><tr>{shown.map(({ title, kind }) => <th scope="col" class={kind}>{title}</th>)}</tr></thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>{shown.map(({ cell, kind }) => <td class={kind}>{cell(row)}</td>)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Pager({ paged: { number, previous, next } }: { paged: Paged<unknown> }): VNode | null {
  if (!previous && !next) return null;
  return (
    <nav class="pager row" aria-label="Pages">
      <span class="grow soft">Page {number}</span>
      <Button small icon="left" href={previous} disabled={!previous}>Previous</Button>
      <Button small icon="right" href={next} disabled={!next}>Next</Button>
    </nav>
  );
}

export function PagedTable<Row>({ paged, ...table }: TableProps<Row> & { paged: Paged<Row> }): VNode {
  return <><Loaded load={paged}>{({ items }) => <Table {...table} rows={items} />}</Loaded><Pager paged={paged} /></>;
}
