/** The API's record of a case. */
import type { Problem } from "../../ui";

export interface Cell {
  name: string;
  value: string;
  required?: boolean;
  width?: number;
  values?: string[];
}

export interface Row {
  line: number;
  type: string;
  cells: Cell[];
}

export interface PlacedProblem extends Problem {
  /** `start` and `length` count characters of the text. `line` is 0 if it has no place there. */
  at?: { line: number; start?: number; length?: number; record?: number; cell?: number };
}

export interface CaseRecord {
  version: number;
  size: number;
  obstacle: string | null;
  text: string | null;
  records: Row[];
  problems: PlacedProblem[];
}

export interface EditorProps {
  record: CaseRecord;
  editable: boolean;
  save: (edit: object) => Promise<string>;
}
