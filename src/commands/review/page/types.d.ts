// What the review server sends and takes, then what the page's modules hand to one another.

export type Locale = "fr" | "en";
export type Status = "COMPLIANT" | "NOT_COMPLIANT" | "NOT_APPLICABLE" | "NOT_TESTED";
export type Impact = "MINOR" | "MAJOR" | "BLOCKING";
export type View = "desktop" | "narrow" | "zoomed" | "spaced" | "unstyled" | "focus";

export interface State {
  site: string;
  rgaa: string;
  credit: string;
  /** Whether there is already an audit in Ara to send to. */
  ara: boolean;
  canUndo: boolean;
  /** From 0 to 100. */
  complianceRate: number | null;
  counts: { compliant: number; notCompliant: number; notApplicable: number; notTested: number };
  pages: Page[];
  unscanned: { name: string; url: string; message: string }[];
  criteria: Criterion[];
  themes: Record<string, { title: string; ask: string; evidence?: string }>;
  /** Answered ones too, ordered by theme. */
  questions: Question[];
}

export interface Page {
  number: number;
  name: string;
  url: string;
  views: View[];
  statuses: Record<string, Status>;
}

export interface Criterion {
  id: string;
  title: string;
  topic: string;
}

export interface Question {
  id: string;
  theme: string;
  about: string;
  pages: number[];
  isOpen: boolean;
  criteria: string[];
  /** Criteria that a plain COMPLIANT answer makes not applicable. */
  seldom?: string[];
  measured?: string[];
  views?: { page: number; view: View }[];
  proposal: { verdict: Status; basis: "measured" | "suspected" | "unflagged"; grounds: string };
  elements: Subject[];
}

/** An element of an audited page. `Element` is the DOM's name. */
export interface Subject {
  n: number;
  what: string;
  facts?: Record<string, string>;
  suspected?: string[];
  hasPicture?: true;
  selector?: string;
  html?: string;
  isOpen: boolean;
  answers?: { criteria: string[]; verdict: Status; by: "person" | "agent"; note?: string }[];
}

/** Without `criteria` and `elements`, it covers what is open in the question, or all of it if nothing is. */
export interface Answer {
  id: string;
  verdict: Status | "AS_PROPOSED";
  criteria?: string[];
  elements?: number[];
  note?: string;
  fix?: string;
  impact?: Impact;
  quickWin?: boolean;
}

export interface NewAudit {
  name: string;
  auditorName: string;
  auditorEmail?: string;
}

export interface Sent {
  text: string;
  editId?: string;
}

/** What a button or a shortcut asks for. */
export type Action =
  | "compliant"
  | "fault"
  | "notApplicable"
  | "accept"
  | "withdraw"
  | "previous"
  | "next"
  | "undo"
  | "bulk"
  | "send";

export type Filter = "open" | "answered" | "agent" | "all";

/** Resolves to whether the answers were saved. A failure has been shown by then. */
export type Save = (answers: Answer[]) => Promise<boolean>;
