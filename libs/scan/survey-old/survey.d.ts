/** What the driver knows and the frame cannot see. */
interface SurveyGiven {
  isTop: boolean;
  listeners?: Record<string, number>;
  closedShadowRoots?: number;
  headers?: Record<string, string>;
}

type SurveyFacts = Record<string, string | number | boolean | null | undefined>;

interface SurveyItem {
  selector: string[];
  html: string;
  rect?: { x: number; y: number; width: number; height: number };
  facts: Record<string, string>;
}

/** `count` is exact, however few of the items are listed. */
interface SurveySet {
  count: number;
  items: SurveyItem[];
}

/** One look at one frame, shared by the probes. The judge in libs/audit gives each set its meaning. */
interface SurveyScope {
  given: SurveyGiven;
  /** Every element: in open shadow roots, hidden, and in markup that waits in a template or a noscript. */
  all: Element[];
  /** Each element of the page that has text of its own, with that text. */
  texts: Map<Element, string>;
  /** Whether the frame has any script or event handler. */
  scripted: boolean;
  /** Listeners and inline handlers, by event type. */
  listeners: Record<string, number>;
  values: Record<string, unknown>;
  find(selector: string): Element[];
  /** Reports a set and lists its first elements. */
  list<T extends Element>(name: string, elements: T[], facts?: (element: T) => SurveyFacts, limit?: number): void;
  /** Reports only the size of a set. */
  count(name: string, size: number | boolean): void;
}
