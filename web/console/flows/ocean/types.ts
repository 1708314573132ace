export type Standing = "unplanned" | "no-call" | "over" | "short" | "as-planned" | "nothing-loaded";
export type End = "origin" | "destination";
export type Rule = "site" | "pool" | "omitted-site" | "omitted-pool" | "pinned";

export interface Summary {
  as_of: string | null;
  current: boolean;
  loaded: number;
  otts: Partial<Record<Standing, number>>;
  /** These are counted in `otts.over` alone. */
  short_and_over: number;
  exceptions: Record<string, number>;
}

export interface Call {
  id: string;
  site: string;
  arrival: string;
  departure: string;
  actual_arrival: string | null;
  actual_departure: string | null;
  arrival_voyage: string | null;
  departure_voyage: string | null;
  omitted: boolean;
  owner: string | null;
}

export interface Group {
  id: string;
  code: string;
  end: End;
  vessel: string;
  site: string;
  time: string;
  message: string;
  moves: number;
}

export interface Line {
  equipment_type: string;
  suggested: number | null;
  approved: number | null;
  loaded: number;
  discharged: number;
  sealed: number;
}

export interface ExplainedLine extends Line {
  elsewhere: { ott: string; destination_site: string | null; loaded: number; surplus: number }[];
  unmatched: (Group & { units: number })[];
}

export interface Ott<Its = Line> {
  id: string;
  standing: Standing;
  short_and_over: boolean;
  auto: boolean;
  mismatched: boolean;
  owner: string | null;
  operator: string;
  vessel: string;
  origin_site: string;
  destination_site: string | null;
  time: string | null;
  call?: Call | null;
  lines: Its[];
}

export interface Moment {
  time: string;
  /** The local date, if that is all that the move gave. */
  date: string | null;
}

export interface Move extends Moment {
  site: string;
  voyage: string | null;
  file: string | null;
  line: number;
  call: Call | null;
  rule: Rule | null;
  runner_up: Call | null;
  hours_late: number;
  owner: string | null;
}

export interface Leg {
  number?: number;
  container: string | null;
  delta: string | null;
  units: number;
  operator: string;
  equipment_type: string;
  vessel: string;
  ott: string | null;
  origin: Move | null;
  destination: Move | null;
  exceptions: Group[];
}

export interface LeftOut extends Moment {
  move: "load" | "discharge";
  site: string;
  vessel: string | null;
  file: string;
  line: number;
  reason: string;
  why: string;
}

export interface StoredPin {
  container: string | null;
  delta: string | null;
  load_time: string;
  end: End;
  call: string;
  state: "applied" | "waiting" | "bad-pin" | "no-leg" | "sealed";
  leg: string | null;
  file: string;
  line: number;
}
