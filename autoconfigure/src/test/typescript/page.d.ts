// The types that the page's modules share. Those of the server's JSON are in endpoint.d.ts.

/** What an element may hold. False, undefined and the empty string are left out. */
type Child = Node | string | false | undefined | Child[];

interface Attributes {
  style?: Partial<CSSStyleDeclaration>;
  click?: () => void;
  /** Tells an element from its siblings, from one reading to the next. */
  'data-key'?: string | number;
  [name: string]: unknown;
}

/** A method, route or job. */
interface Owner {
  kind: Api.OperationKind;
  name: string;
}

/** The figures of a method or a route. */
type Served = Api.MethodSnapshot | Api.RouteSnapshot;

/** A point of the history. Its times, and that at which its process started, are in milliseconds. */
interface Point extends Api.History.Point {
  startedAt: number;
  from: number;
  to: number;
}

/** Values by their keys under rpc-resources. */
type Settings = Record<string, string>;

type YamlTree = Map<string, YamlTree | string>;

interface Column<Row> {
  title: string;
  /** What a row is sorted by. */
  value: (row: Row) => string | number | undefined;
  cell: (row: Row) => Child;
  isText?: boolean;
  /** The classes of its cells. */
  style?: string;
}

/** A line of a chart, or a band that is `stacked` on those before it. */
interface Series {
  name: string;
  /** The name of a colour of the style sheet. */
  colour: string;
  value: (point: Point) => number | undefined;
  /** What the legend has in place of the name. */
  label?: () => Child;
  dashed?: boolean;
  stacked?: boolean;
}
