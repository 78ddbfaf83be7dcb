// @ts-ignore: `scan` also serves those who have no test runner installed.
import type { Expect } from "@playwright/test";
import type { Page } from "playwright-core";

import type { Impact, Report, Selector } from "./report.js";

export * from "./report.js";

/**
 * Scans the page as it stands, and attaches the report to the running test, if there is one.
 * Findings do not reject the promise. A scan that fails does, with a {@link ScanError}.
 */
export function scan(page: Page, options?: ScanOptions): Promise<Report>;

/** For `expect.extend(matchers)`. */
export const matchers: {
  /** Scans the page, or takes a report, and fails on findings that are neither waived nor in need of review. */
  toHaveNoFindings(received: Page | Report, options?: MatcherOptions): Promise<{ pass: boolean; message: () => string }>;
};

/** Playwright's `expect` with {@link matchers}. */
export const expect: Expect<typeof matchers>;

export interface ScanOptions {
  /** Scan only what matches. No match fails the scan. */
  selector?: Selector;
  /** Parts to leave out. */
  exclude?: readonly Selector[];
  standard?: `wcag2${"" | "1" | "2"}${"a" | "aa" | "aaa"}` | "en301549" | "en301549v4" | "section508" | "ttv5" | "rgaa4";
  /** Run only these rules. One that presses keys runs if it is named here; one that resizes the page is refused. */
  rules?: readonly string[];
  disableRules?: readonly string[];
  /** The preset of a11yfarm's own rules. */
  advancedRules?: "precise" | "balanced" | "thorough" | "disabled" | "90%" | "70%" | "50%";
  /** Also report what the rules could not decide. */
  needsReview?: boolean;
  /** Also run the rules that are advice. */
  bestPractices?: boolean;
  /** Also run axe-core's experimental rules. */
  experimentalRules?: boolean;
  /** The language of the findings, such as `fr`. */
  locale?: string;
  /** Guided tests. They press keys and click, so they change the page. */
  igtTools?: readonly ("keyboard" | "interactive-elements" | "modal")[];
  /** The control that opens the dialog of the `modal` test. */
  modalTriggerSelector?: Selector;
  /** The dialog of the `modal` test. */
  modalSelector?: Selector;
  /** The controls of the `interactive-elements` test. */
  includeSelectors?: readonly Selector[];
  /** Steps to run first. */
  before?: readonly Step[];
  /** The folder of the site's sources, for each finding's `location`. */
  sourceRoot?: string;
  /** The settings file. By default `A11YFARM_CONFIG`, else `./a11yfarm.toml`. */
  config?: string;
  /** The a11yfarm program. By default `A11YFARM_BIN`, else the one that npm installed. */
  program?: string;
}

/** With a report, only `failOn` applies. */
export interface MatcherOptions extends ScanOptions {
  /** Fail on findings of this impact or worse. By default `any`. */
  failOn?: Impact | "any" | "none";
}

export type Step =
  | { action: "click" | "hover" | "focus"; selector: Selector }
  | { action: "fill" | "select"; selector: Selector; value: string }
  | { action: "check"; selector: Selector; checked?: boolean }
  | { action: "press"; key: string; selector?: Selector }
  | { action: "waitFor"; selector: Selector; state?: "visible" | "attached" | "hidden" | "detached" }
  | { action: "wait"; ms: number };

export interface ScanError extends Error {
  /** The program's code of failure, such as `selector_not_found`, if it gave one. */
  code?: string;
}
