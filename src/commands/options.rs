//! The flags that `analyze` and `scan` share. They outrank `--args`.

use std::path::PathBuf;

use a11yfarm_proto::{AnalyzeRequest, SelectorPath, Step, Viewport};
use a11yfarm_report::Impact;
use anyhow::Result;

use super::input;

#[derive(clap::Args)]
pub struct Options {
    /// The arguments of the MCP tool `analyze`, as JSON; - reads standard input. ${NAME} stands for an environment variable
    #[arg(long, value_name = "FILE")]
    args: Option<PathBuf>,
    /// Exit with 1 for findings of this impact or worse. Those that need review never count
    #[arg(long, default_value = "any", ignore_case = true, value_name = "IMPACT",
        value_parser = ["any", "minor", "moderate", "serious", "critical", "none"])]
    fail_on: String,
    /// wcag2a to wcag22aaa, en301549, section508, ttv5 or rgaa4 [default: wcag22aa]
    #[arg(long)]
    standard: Option<String>,
    /// Also run the rules that are advice rather than a requirement
    #[arg(long)]
    best_practices: bool,
    /// Also report what a person has to review
    #[arg(long)]
    needs_review: bool,
    /// Also run axe-core's experimental rules
    #[arg(long)]
    experimental_rules: bool,
    /// precise, balanced, thorough or disabled [default: balanced]
    #[arg(long, value_name = "PRESET")]
    advanced_rules: Option<String>,
    /// Guided tests to run: keyboard, interactive-elements, modal
    #[arg(long, value_name = "TEST", value_delimiter = ',')]
    igt_tools: Vec<String>,
    /// The control that opens the dialog of the modal test
    #[arg(long, value_name = "CSS")]
    modal_trigger_selector: Vec<String>,
    /// Language of the findings, such as fr or ja
    #[arg(long)]
    locale: Option<String>,
    /// Such as 375x812; a scan takes several [default: 1000x1080]
    #[arg(long, value_name = "WIDTH[xHEIGHT]", value_delimiter = ',')]
    pub viewport: Vec<Viewport>,
    /// Scan only this part; repeat it to go through frames and shadow roots
    #[arg(long, value_name = "CSS")]
    selector: Vec<String>,
    /// Leave this part out; may be repeated
    #[arg(long, value_name = "CSS")]
    exclude: Vec<String>,
    /// Wait until this is visible, after any other steps
    #[arg(long, value_name = "CSS")]
    wait_for: Option<String>,
}

impl Options {
    /// Its `url` is empty unless `--args` gives one.
    pub fn request(&self) -> Result<AnalyzeRequest> {
        let mut request = input::arguments(self.args.as_deref())?;
        request.standard = self.standard.clone().or(request.standard);
        request.advanced_rules = self.advanced_rules.clone().or(request.advanced_rules);
        request.locale = self.locale.clone().or(request.locale);
        request.best_practices = self.best_practices.then_some(true).or(request.best_practices);
        request.needs_review = self.needs_review.then_some(true).or(request.needs_review);
        request.experimental_rules = self.experimental_rules.then_some(true).or(request.experimental_rules);
        if let [Viewport { width, height }] = self.viewport[..] {
            (request.viewport_width, request.viewport_height) = (Some(width), height);
        }
        for (given, argument) in [
            (&self.selector, &mut request.selector),
            (&self.igt_tools, &mut request.igt_tools),
            (&self.modal_trigger_selector, &mut request.modal_trigger_selector),
        ] {
            if !given.is_empty() {
                argument.clone_from(given);
            }
        }
        request.exclude.extend(self.exclude.iter().map(|css| SelectorPath { segments: vec![css.clone()] }));
        let wait = |css: &String| Step { action: "waitFor".into(), selector: vec![css.clone()], ..Step::default() };
        request.before.extend(self.wait_for.iter().map(wait));
        Ok(request)
    }

    /// The mildest impact that fails the run, if any does.
    pub fn threshold(&self) -> Option<Impact> {
        Impact::from_name(&self.fail_on.to_lowercase().replace("any", "minor"))
    }
}
