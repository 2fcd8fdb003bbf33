// What src/reports/html_*.cpp puts into a page. Times are in seconds, and shares are fractions.

/** Null is unknown, and 1e308 infinite. */
export type Figure = number | null;

export interface Named {
  kind: "run" | "stage" | "event";
  stage?: string;
  event?: string;
}

/** A call tree as columns, with parents first. A root's parent is -1. */
export interface Shape {
  labels: { name: string; kind: string }[];
  label: number[];
  parent: number[];
}

export interface ByRank {
  median: Figure;
  /** What differences from the median are measured against. */
  scale: Figure;
  /** By column: that of its slowest rank. */
  seconds: Figure[];
}

/** Over ranks. */
export interface Spread {
  min: Figure;
  mean: Figure;
  max: Figure;
  min_rank: Figure;
  max_rank: Figure;
}

/** Its spread is that of its time. */
export interface Row extends Named, Spread {
  seconds: Figure;
  share: Figure;
  is_on_all: boolean;
  ratio: Figure;
  work: Figure;
  /** Mean times: in MPI, and the part of that until the partners came. */
  mpi: Figure;
  waiting: Figure;
  in_mpi: Figure;
  calls: Figure;
  flop_rate: Figure;
  /** Above 0 if only some calls were timed. */
  time_error: number;
  /** The part of an event's flops that other threads did. */
  other_threads_share: number;
  messages: Figure;
  bytes: Figure;
  reductions: Figure;
  /** Of the flops; and the copies in both directions, on all ranks. */
  gpu_share: Figure;
  gpu_copies: Figure;
  gpu_bytes: Figure;
  metrics: {
    name: string;
    unit: string;
    spread: [min: Figure, mean: Figure, max: Figure, sum: Figure];
  }[];
  time_by_rank?: ByRank;
  work_by_rank?: ByRank;
}

export interface Finding {
  id: string;
  what: string;
  evidence: string;
  advice: string;
  seconds: Figure;
  share: Figure;
  row: number;
  /** Each may be empty. */
  function: string;
  line: string;
  file: string;
  host: string;
  /** The figure of its row that shows it. The lists are by column. */
  measure: Spread & { name: string; unit: string; by_rank: Figure[]; is_named: boolean[] };
}

export interface RunTree extends Shape {
  is_whole: boolean;
  seconds: number[];
  self: number[];
  share: Figure[];
  calls: Figure[];
  row: Figure[];
}

export interface Line {
  file: string;
  line: Figure;
  seconds: number;
}

export interface SampledFunction {
  name: string;
  kind: string;
  library: string;
  file: string;
  line: Figure;
  own: number;
  inclusive: number;
  other_threads: number;
  error: number;
  min: Figure;
  max: Figure;
  callers: (Line & { name: string })[];
  lines: Line[];
}

export interface Stacks extends Shape {
  seconds: number[];
  self: number[];
}

export interface TextTable {
  title: string;
  /** So many columns hold words, and the rest figures. */
  names: number;
  /** The first has the headings. */
  rows: string[][];
}

export interface Matrix {
  ranks: number;
  ranks_in_a_cell: number;
  flows: [from: number, to: number, messages: number, bytes: number][];
}

/** By column, as means over its ranks. */
export interface MpiByRank {
  waiting: number[];
  transfer: number[];
}

export interface Span {
  title: string;
  start: number;
  per_step: Figure;
  /** Resident at its end: the mean over ranks, and the greatest. */
  memory: Figure;
  most_memory: Figure;
  /** By part. */
  shares: number[];
  tables: TextTable[];
}

export interface OverTime {
  /** A sentence, or nothing. */
  steps: string;
  parts: { name: string; label: string }[];
  spans: Span[];
  tables: TextTable[];
}

export interface Run {
  kind: "run";
  title: string;
  ranks: Figure;
  from_petsc: boolean;
  /** As against a saved profile, or the job itself. */
  from_log: boolean;
  /** Least and mean values were worked out from a text summary's rounded figures. */
  is_rounded: boolean;
  alerts: string[];
  /** Of the whole process, where that was measured. */
  seconds: Figure;
  mean_seconds: Figure;
  account: { name: string; label: string; seconds: number; share: number }[];
  findings: Finding[];
  without_findings: string;
  over_time?: OverTime;
  facts: { title: string; pairs: { name: string; value: string }[] }[];
  ranks_in_a_bin: number;
  columns: { first: number; last: number }[];
  tables: TextTable[];
  traffic: string;
  matrix?: Matrix;
  mpi_by_rank?: MpiByRank;
  /** The whole run, and then the longest first. */
  rows: Row[];
  rows_left_out: number;
  tree?: RunTree;
  sampling_notes: string[];
  /** By falling own time of all threads. */
  functions?: SampledFunction[];
  stacks?: Stacks;
}

export interface Change extends Named {
  old: Figure;
  new: Figure;
  difference: Figure;
  change: Figure;
  calls: Figure;
  per_call: Figure;
  cause: string;
  own: Figure;
  /** Half of the range of a side's runs, over their median. */
  old_spread: Figure;
  new_spread: Figure;
  interval: string;
}

export interface Objection extends Named {
  figure: string;
  unit: string;
  verdict: string;
  interval: string;
  old: Figure;
  new: Figure;
  change: Figure;
}

export interface Comparison {
  kind: "comparison";
  title: string;
  old_runs: string[];
  new_runs: string[];
  warnings: string[];
  explanation: string[];
  tables: TextTable[];
  gate?: {
    verdict: "pass" | "inconclusive" | "fail";
    sentences: string[];
    objections: Objection[];
  };
  /** The whole run, and then the largest changes first. */
  rows: Change[];
  rows_left_out: number;
  functions: { name: string; library: string; old: number; new: number; error: number }[];
  tree?: Shape & { old: number[]; new: number[]; change: Figure[] };
}

export interface Curve extends Named {
  /** The first point at which it ran. */
  base: number;
  is_blamed: boolean;
  share: Figure;
  seconds: Figure[];
  ideal: Figure[];
  speedup: Figure[];
  efficiency: Figure[];
  /** A point. */
  stops_after: Figure;
}

export interface Point {
  size: number;
  label: string;
  words: string;
}

export interface Scaling {
  kind: "scaling";
  is_weak: boolean;
  title: string;
  noun: string;
  points: Point[];
  verdict: string[];
  tables: TextTable[];
  warnings: string[];
  /** The whole run, and then each stage before its events. */
  curves: Curve[];
  functions: { name: string; own_time: number[]; error: number[]; lost: number }[];
  rows_left_out: number;
}

export interface Course extends Named {
  metric: string;
  unit: string;
  /** By run. */
  values: Figure[];
  /** The fit, over the runs from `first` up to `last`. */
  segments: { first: number; last: number; start: number; end: number }[];
  steps: { run: number; by: Figure }[];
}

export interface Jobs {
  kind: "jobs";
  title: string;
  warnings: string[];
  tables: TextTable[];
}

export interface History {
  kind: "history";
  title: string;
  warnings: string[];
  tables: TextTable[];
  runs: { run: string; date: string; labels: string }[];
  courses: Course[];
  rows_left_out: number;
}
