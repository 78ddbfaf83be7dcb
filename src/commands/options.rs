//! The flags that `analyze` and `scan` share. They outrank `--args`.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use a11yfarm_proto::{AnalyzeRequest, AnalyzeResponse, SelectorPath, Step, contract::severity, json::from_arguments};
use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use serde_json::{Map, Value};

use super::Exit;
use crate::settings::{decode, read_text};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Options {
    /// The arguments of the MCP tool `analyze`, as JSON; - reads standard input. Secrets go here
    #[arg(long, value_name = "FILE")]
    args: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    pub format: Format,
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
    /// precise, balanced, thorough or disabled. This version has no Advanced Rules, and says so
    #[arg(long, value_name = "PRESET")]
    advanced_rules: Option<String>,
    /// Language of the findings, such as fr or ja
    #[arg(long)]
    locale: Option<String>,
    /// Such as 375x812 [default: 1000x1080]
    #[arg(long, value_name = "WIDTH[xHEIGHT]", value_parser = viewport)]
    viewport: Option<(i32, Option<i32>)>,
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

fn viewport(text: &str) -> Result<(i32, Option<i32>)> {
    let (width, height) =
        text.split_once(['x', 'X', '×']).map_or((text, None), |(width, height)| (width, Some(height)));
    let size = |size: &str| size.trim().parse().map_err(|_| anyhow!("give a width, or a size such as 375x812"));
    Ok((size(width)?, height.map(size).transpose()?))
}

fn read_arguments(path: &Path) -> Result<Map<String, Value>> {
    let text = if path == Path::new("-") {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes)?;
        decode(&bytes, Path::new("standard input"))?
    } else {
        read_text(path)?
    };
    match serde_json::from_str(&text).with_context(|| format!("--args: {} is not JSON", path.display()))? {
        Value::Object(arguments) => Ok(arguments),
        _ => Err(anyhow!("--args: {} must hold one JSON object", path.display())),
    }
}

impl Options {
    /// Its `url` is empty unless `--args` gives one.
    pub fn request(&self) -> Result<AnalyzeRequest> {
        let mut arguments = self.args.as_deref().map(read_arguments).transpose()?.unwrap_or_default();
        arguments.entry("url").or_insert("".into());
        let mut request: AnalyzeRequest = from_arguments(arguments.into())?;

        request.standard = self.standard.clone().or(request.standard);
        request.advanced_rules = self.advanced_rules.clone().or(request.advanced_rules);
        request.locale = self.locale.clone().or(request.locale);
        request.best_practices = self.best_practices.then_some(true).or(request.best_practices);
        request.needs_review = self.needs_review.then_some(true).or(request.needs_review);
        request.experimental_rules = self.experimental_rules.then_some(true).or(request.experimental_rules);
        if let Some((width, height)) = self.viewport {
            (request.viewport_width, request.viewport_height) = (Some(width), height);
        }
        if !self.selector.is_empty() {
            request.selector.clone_from(&self.selector);
        }
        request.exclude.extend(self.exclude.iter().map(|css| SelectorPath { segments: vec![css.clone()] }));
        let wait = |css: &String| Step { action: "waitFor".into(), selector: vec![css.clone()], ..Step::default() };
        request.before.extend(self.wait_for.iter().map(wait));
        Ok(request)
    }

    /// An HTTP error page never counts as clean.
    pub fn exit(&self, analysis: &AnalyzeResponse) -> Exit {
        let floor = self.fail_on.to_lowercase();
        let mut definite = analysis.issues.iter().filter(|issue| !issue.is_needs_review);
        if analysis.http_status() >= 400 {
            Exit::NotScanned
        } else if floor != "none" && definite.any(|issue| severity(issue.impact.as_deref()) >= severity(Some(&floor))) {
            Exit::Findings
        } else {
            Exit::Clean
        }
    }
}
