/** What a rule says of one element. `confidence` is the share of such findings expected to be real faults. */
interface Suspicion {
  key: string;
  confidence: number;
  /** Replaces the ACT ids of the rule's catalogue entry. */
  act?: string[];
  /** Replaces its RGAA tests, where they belong to several criteria. */
  rgaa?: string[];
  related?: Element[];
  [measurement: string]: string | number | string[] | Element[] | undefined;
}

interface RuleSettings {
  thorough: boolean;
}

/** Looks at the whole frame once. The first suspicion given for an element stands. */
type Judge = (settings: RuleSettings) => Iterable<[Element, Suspicion]>;

interface RuleOptions {
  /** Whether to wait for the metadata of media. */
  preload?: boolean;
  /** A quick look that needs no run of axe-core. False means that the judge would find nothing. */
  mayApply?: () => boolean;
}

/** axe-core's helpers for custom rules, most of which its own declarations leave out. */
interface AxeInternals {
  commons: Record<"aria" | "dom" | "text" | "table" | "standards" | "color", Record<string, (...given: any[]) => any>>;
  utils: Record<string, (...given: any[]) => any>;
}

/** Text that is laid out as one run of lines: a block's own text, up to a line break or a nested block. */
interface Passage {
  block: Element;
  nodes: Text[];
  text: string;
  /** Its place in reading order. */
  at: number;
}
