import type { ComponentChildren, VNode } from "preact";
import { Button } from "./button";
import type { Paged } from "./load";
import { Loaded } from "./states";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** "number" and "actions" stand on the right, and "tight" does not wrap, and "file" wraps even within a word. */
  kind?: "number" | "actions" | "tight" | "file";
  /** It gives way on a tablet. */
  spare?: boolean;
}

interface TableProps<Row> {
  /** False leaves a column out. */
  columns: (Column<Row> | false)[];
  /** Keeps a row's open dialog with it when rows come and go. */
  rowKey: (row: Row) => string | number;
  empty?: VNode;
}

function classOf<Row>({ kind, spare }: Column<Row>): string | undefined {
  return spare ? `${kind ?? ""} spare` : kind;
}

export function Table<Row>({ columns, rows, rowKey, empty }: TableProps<Row> & { rows: Row[] }): VNode {
  if (rows.length === 0 && empty) return empty;
  const shown = columns.filter((column) => column !== false);
  return (
    <div class="scroll">
      <table>
        <thead><tr>{shown.map((one) => <th scope="col" class={classOf(one)}>{one.title}</th>)}</tr></thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>{shown.map((one) => <td class={classOf(one)}>{one.cell(row)}</td>)}</tr>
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
