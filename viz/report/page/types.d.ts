// The JSON of Report in report.go, and of the types that it holds.

type Kind = "compute" | "exchange" | "sync" | "link" | "host";
type Category = "variables" | "constants" | "temporaries" | "code" | "vertexState" | "exchangeCode" | "stack";

interface Step {
  kind: Kind; name: string; op: string; scope: string; source: string; codelets: string[] | null;
  count: number; cycles: number; flops: number; bytes: number; tiles: number; backward: boolean;
}

interface Variable {
  name: string; source: string; bytes: number; tiles: number; shape: number[] | null; dtype: string; layout: string; layoutSource: string;
}

interface Profile {
  target: {name: string; tiles: number; tilesPerIpu: number; ipus: number; replicas: number; bytesPerTile: number; clockHz: number};
  memory: {peak: number[]; allocated: number[] | null; alwaysLive: number[]; categories: Record<Category, number[]>};
  variables: Variable[] | null;
  cycles: Record<Kind | "total", number>;
  throughput?: {samples: number; samplesPerSecond: number};
  ipus?: {busy: number; idle: number; stages?: string[]}[];
  exchange: {bytes: number};
  steps: Step[] | null;
  codelets?: {name: string; cycles: string; flops: string}[];
  uncounted?: {source: string; reason: string}[];
  lines: {source: string; code: string}[] | null;
}

interface Tiles {
  tensors: {name: string; category: Category; source: string; layout: string; layoutSource: string; type: string}[];
  peaks: {step: string; source: string}[];
  tiles: {peak: number; held: [tensor: number, count: number, bytes: number][]; rest: [count: number, bytes: number]}[];
}

interface Cause { sentence: string; source: string }

interface ReportData {
  title: string; version: string; profile: Profile; tiles: Tiles | null; causes: Cause[] | null;
  lanes: Partial<Record<Kind, number>>[][] | null;
}

// The page's own types.

type Content = Node | string | false;

/** A part of a bar. Its colour is the style sheet's variable of that key. */
interface Part { key: Kind | Category; amount: number }

/** What was clicked. The first of its sources is the one to show. */
interface Choice { title: string; facts: [string, string][]; sources: [role: string, source: string][] }

interface Column<Row> {
  title: string;
  /** What the column is sorted by. A number is aligned right. */
  value: (row: Row) => string | number;
  cell?: (row: Row) => Content | Content[];
}

/** The sum of some steps. */
interface Tally { name: string; steps: Step[]; cycles: number; flops: number; bytes: number }
