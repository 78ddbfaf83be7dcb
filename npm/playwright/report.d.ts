// The answer of `analyze`, which docs/analyze.md describes.

export type Impact = "minor" | "moderate" | "serious" | "critical";

/** CSS, or one path: each segment but the last names the iframe or shadow host that holds the next. */
export type Selector = string | readonly string[];

export interface Report {
  /** With `igtTools`, an object. A fault that both a rule and a guided test find is then in both lists. */
  data: Finding[] | { axe: Finding[]; igt: Record<string, GuidedResult> };
  /** What was not measured. */
  gaps: Gap[];
  messages: string[];
  pageUrl: string;
  httpStatus?: number | null;
  loginRequired?: string;
  /** `false` if the page was still changing. */
  settled: boolean;
  unscannedFrames: { selector: string[]; url: string; reason: string }[];
  omittedIssues: number;
  /** The menus, tabs, dialogs and disclosures that were closed, and so not scanned. */
  closedWidgets: number;
  standard: string;
  advancedRules: { value: string; source: string };
  timings: { loadMs: number; stepsMs: number; scanMs: number; totalMs: number };
  versions: { a11yfarm: string; axeCore: string; browser: string };
}

/** What the findings of rules and of guided tests share. */
export interface BaseFinding {
  rule: string;
  /** Null if it needs review. */
  impact: Impact | null;
  /** The element's path, usable as the option `selector`. */
  selector: string[];
  /** The element's HTML. */
  source: string;
  /** What is wrong with it. */
  summary: string;
  isNeedsReview: boolean;
  /** The reason, if the settings waive it. */
  waiver?: string;
  /** Where the element was written. */
  location?: SourceLocation;
  /** What surrounds it. */
  context?: { landmark?: string; heading?: string; text?: string };
  /** The style rule that gives a weak text its colour. */
  colorRule?: { selector: string; declaration: string; location?: SourceLocation };
  /** Names the fault within its page from one run to the next. */
  fingerprint: string;
  actIds: string[];
  rgaaTests: string[];
  /** From 0 to 1, for a11yfarm's own rules. */
  confidence?: number;
}

export interface Finding extends BaseFinding {
  description: string;
  helpText: string;
  helpUrl: string;
  tags: string[];
  /** The estimate for a finding that needs review. */
  potentialImpact: Impact | null;
  isBestPractice: boolean;
  isAdvanced: boolean;
  /** Mend one of `any`, and each of the others. */
  remediation: Record<"any" | "all" | "none", Check[]>;
  createdAt: string;
}

export interface Check {
  id: string;
  impact: Impact | null;
  message: string;
  data: unknown;
  relatedNodes: unknown[];
}

export interface GuidedFinding extends BaseFinding {
  help: string;
  manifestGuide: string;
}

export interface GuidedResult {
  status: "complete" | "error";
  issues?: GuidedFinding[];
  igtElements?: Record<string, unknown>[];
  /** Marks a partial result. */
  terminatedReason?: string;
  error?: string;
}

export interface SourceLocation {
  file: string;
  line?: number;
  column?: number;
  component?: string;
}

export interface Gap {
  /** Such as `not_operated` or `behind_dialog`. */
  kind: string;
  message: string;
  /** Absent if it touches every rule. */
  rules?: string[];
  /** Absent if it touches the whole page. */
  selector?: string[];
}
