// The data that view.go and the history package write. Go writes an empty list as null.

type List<T> = T[] | null;
type Row = (number | null)[];

interface View {
  model: string;
  features: string[];
  window: number;
  pending: number;
  note: string;
  counts: { clusters: number; sensors: number; strayed: number; silent: number };
  clusters: List<{ id: number; size: number; center: Row; spread: Row }>;
  troubled: List<Sensor>;
  readings: {
    window: List<number>;
    sensor: List<string>;
    cluster: List<number>;
    outlier: List<boolean>;
    values: Record<number, Row | undefined>;
  };
  lives: Life[];
  links: List<{ window: number; split: boolean; parent: number; child: number }>;
  trend: List<Period>;
  events: Entry[];
  event_count: number;
}

interface Sensor {
  sensor: string;
  state: string;
  strayed: boolean;
  cluster_id: number | null;
  time: string | null;
  reading: Row;
}

interface Life {
  id: number;
  first: number;
  last: number;
  readings: number;
  center: Row;
}

interface Period {
  first: number;
  last: number;
  time: string | null;
  readings: number;
  outliers: number;
  rejected: number;
}

interface Entry {
  type: string;
  model: string;
  window: number;
  time: string | null;
  text: string;
  cluster?: number;
  sensor?: string;
  blamed?: string;
}

interface Beat {
  time: number;
  records: number;
  lag: number;
}

interface Update {
  status: { ready: boolean; state: string; problem?: string; lag: number };
  pulse: Beat[];
  models: number;
  view: View | null;
  excuse: string;
}

// The part of Chart.js that the page uses.

/** A point's tip is its tooltip, and its tag is written above it, or below in red if it is an alarm. */
interface Point {
  x: number;
  y: number;
  tip?: string;
  tag?: string;
  alarm?: boolean;
}

interface Dataset {
  data: Point[];
  [option: string]: unknown;
}

declare class Chart {
  static defaults: { color: string; borderColor: string; animation: boolean; font: { family: string; size: number } };
  constructor(canvas: HTMLElement, configuration: object);
  ctx: CanvasRenderingContext2D;
  data: { datasets: Dataset[] };
  options: { scales: Record<string, object> };
  scales: Record<string, { getPixelForValue(value: number): number }>;
  chartArea: { left: number; right: number; top: number; bottom: number };
  update(): void;
}
