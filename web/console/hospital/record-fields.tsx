/** Records as named fields. Only those that were changed are sent, so the rest keep their bytes. */
import type { VNode } from "preact";
import { Badge, count, Field, Form, Icon, Notice, Sentence } from "../../ui";
import type { Cell, EditorProps, PlacedProblem, Row } from "./record";

/** AirportPTPDestination is "Airport PTP Destination". */
function spaced(name: string): string {
  return name.replace(/([a-z])([A-Z\d])/g, "$1 $2").replace(/([A-Z])([A-Z][a-z])/g, "$1 $2");
}

function isError({ severity }: PlacedProblem): boolean {
  return severity === "error";
}

function CellField({ cell, name, problems, editable }: {
  cell: Cell; name: string; problems: PlacedProblem[]; editable: boolean;
}): VNode {
  const bad = problems.some(isError), advice = problems.map(({ message }) => message).join(" ") || undefined;
  return (
    <div class={bad ? "cell marked bad" : advice ? "cell marked warn" : cell.value.length > 22 ? "cell wide" : "cell"}>
      <Field label={spaced(cell.name)} name={name} defaultValue={cell.value} readOnly={!editable} spellcheck={false}
        placeholder={editable ? cell.values?.join(", ") : undefined} error={bad ? advice : undefined} hint={advice} />
    </div>
  );
}

function RowFields({ row, index, problems, open, editable }: {
  row: Row; index: number; problems: PlacedProblem[]; open: boolean; editable: boolean;
}): VNode {
  const errors = problems.filter(isError).length;
  const values = row.cells.slice(row.type ? 1 : 0).map(({ value }) => value).filter(Boolean);
  return (
    <details class="record" open={open}>
      <summary class="row">
        <Icon name="right" /><strong>{row.type || `Line ${row.line}`}</strong>
        <span class="grow faint">{values.join(" · ")}</span>
        {errors > 0 && <Badge tone="bad">{count(errors, "error")}</Badge>}
      </summary>
      <div class="cells">
        {problems.filter(({ at }) => at?.cell === undefined).map((problem) => (
          <Notice tone={isError(problem) ? "bad" : "warn"}><Sentence text={problem.message} /></Notice>
        ))}
        {row.cells.map((cell, place) => (
          <CellField cell={cell} name={`${index}.${place}`} editable={editable}
            problems={problems.filter(({ at }) => at?.cell === place)} />
        ))}
      </div>
    </details>
  );
}

export function FieldEditor({ record: { records, problems }, editable, save }: EditorProps): VNode {
  const bad = new Set(problems.filter(isError).flatMap(({ at }) => at?.record ?? []));
  const rows = (
    <div class="records">
      {records.map((row, index) => (
        <RowFields row={row} index={index} editable={editable} open={bad.has(index) || records.length === 1}
          problems={problems.filter(({ at }) => at?.record === index)} />
      ))}
    </div>
  );
  const saveChanges = (values: Record<string, string>): Promise<string> => save({
    cells: records.flatMap((row, record) => row.cells.flatMap(({ value: before }, cell) => {
      const value = values[`${record}.${cell}`];
      return value === before ? [] : [{ record, cell, value }];
    })),
  });
  return editable ? <Form submit="Save and retry" action={saveChanges}>{rows}</Form> : rows;
}
