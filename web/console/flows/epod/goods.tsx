/** A job's containers and products, beside what the driver counted. */
import type { VNode } from "preact";
import { type Column, Table } from "../../../ui";
import type { Job, Product, ProofItem } from "./types";
import { TYPES } from "./words";

/** The container that a phone knows loose products by. */
const LOOSE = "000000000000000";

export interface Line {
  key: string;
  code?: string;
  description?: string;
  planned?: Product["quantity"];
  kind?: "container" | "packed";
  item?: ProofItem;
}

function keyOf(container: string, line: number | null): string {
  return JSON.stringify([container, line]);
}

/** What the driver counted and the plan lacks comes last. */
export function linesOf(job: Job | null, items: ProofItem[] = []): Line[] {
  const products = (container: string, list: Product[] = []): Line[] => list.map(({ line, quantity, ...named }) =>
    ({ ...named, key: keyOf(container, line), planned: quantity, kind: container === LOOSE ? undefined : "packed" }));
  const lines = new Map([
    ...(job?.containers ?? []).flatMap(({ id, description, products: list }): Line[] =>
      [{ key: keyOf(id, null), code: id, description, kind: "container" }, ...products(id, list)]),
    ...products(LOOSE, job?.products),
  ].map((line) => [line.key, line]));
  for (const item of items) {
    const key = keyOf(item.container, item.line);
    const code = [item.container !== LOOSE && item.container, item.line !== null && `line ${item.line}`];
    const stray = { key, code: code.filter(Boolean).join(" "), description: "Not in the plan" };
    lines.set(key, { ...lines.get(key) ?? stray, item });
  }
  return [...lines.values()];
}

export function isException({ item, planned }: Line): boolean {
  return !!item && (!!item.reason || (item.quantity !== null && planned !== undefined && item.quantity !== +planned));
}

export function GoodsTable({ job, items }: { job: Job | null; items?: ProofItem[] }): VNode {
  const marked = (line: Line, text?: string | number | null): VNode =>
    (isException(line) ? <strong class="toned warn">{text}</strong> : <>{text}</>);
  const columns: (Column<Line> | false)[] = [
    { title: "Item", kind: "tight", cell: ({ code, kind }) => <span class={kind}>{code}</span> },
    { title: "Description", cell: ({ description, kind }) => (
      kind === "container" ? <strong>{description}</strong> : description) },
    { title: "Planned", kind: "number", cell: ({ planned }) => planned },
    !!items && { title: TYPES[job?.type ?? "D"].done, kind: "number", cell: (line) => (
      marked(line, line.item?.quantity ?? (line.kind === "container" ? "" : "–"))) },
    !!items && { title: "Remark", cell: (line) => marked(line, line.item?.reason) },
  ];
  const rows = linesOf(job, items);
  return <div class="goods-table"><Table columns={columns} rows={rows} rowKey={({ key }) => key} /></div>;
}
