//! From the results of a scan's jobs to its report.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
};

use crate as report;
use crate::{Baseline, Builder, Impact, Report, Waiver};
use a11yfarm_proto::{AnalyzeResponse, Failure, Issue, Job, JobState, Onward, PageResult, contract::DEFAULT_VIEWPORT};
use chrono::{DateTime, Utc};
use url::Url;

pub struct Gathering {
    builder: Builder<u64>,
    /// Those of the first page in order, whichever ended first.
    settings: Option<(u64, report::Options, report::Versions)>,
    messages: BTreeSet<String>,
    added: usize,
    is_private: bool,
    /// By origin: what stopped a crawl at its start, or none once any page there has led on.
    obstacles: BTreeMap<String, Option<String>>,
}

impl Gathering {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            builder: Builder::new()?,
            settings: None,
            messages: BTreeSet::new(),
            added: 0,
            is_private: false,
            obstacles: BTreeMap::new(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.added == 0
    }

    /// Whether any page was reached with a credential.
    pub fn is_private(&self) -> bool {
        self.is_private
    }

    fn note_onward(&mut self, url: &str, Onward { goes_on, obstacle }: Onward) {
        let Ok(url) = Url::parse(url) else { return };
        let origin = url.origin().ascii_serialization();
        if goes_on {
            self.obstacles.insert(origin, None);
        } else if obstacle.is_some() {
            self.obstacles.entry(origin).or_insert(obstacle);
        }
    }

    /// Pages are reported in the order of their `place`.
    pub fn add(&mut self, place: u64, result: PageResult) -> io::Result<()> {
        let mut analysis = result.analysis.unwrap_or_default();
        analysis.skipped.drain(..).for_each(|skipped| self.builder.skip(skipped.url, skipped.reason));
        self.is_private |= analysis.is_private();
        self.note_onward(&result.url, analysis.onward.take().unwrap_or_default());
        if result.is_sitemap {
            self.messages.extend(analysis.messages.drain(..));
        }
        if let Some(reason) = result.skipped {
            if !result.is_sitemap {
                self.builder.skip(result.url, reason);
            }
            return Ok(());
        }
        if analysis.applied.is_some() && self.settings.as_ref().is_none_or(|(first, ..)| place < *first) {
            self.settings = Some((place, options(&analysis), versions(&analysis)));
        }
        self.added += 1;
        self.builder.add(place, page(result.url, result.name, analysis, result.error))
    }

    /// `jobs` are as last seen.
    pub fn finish(mut self, jobs: &[Job], baseline: Option<&Baseline>, waivers: &[Waiver]) -> io::Result<Report> {
        self.messages.extend(jobs.iter().flat_map(|job| &job.caps_reached).map(|cap| cap_notice(cap).to_owned()));
        let stopped = self.obstacles.into_iter().filter_map(|(origin, obstacle)| {
            Some(format!("The crawl of {origin} stopped at its first page: {}.", obstacle?))
        });
        let stopped: Vec<_> = stopped.collect();
        let is_cut_short = jobs.iter().any(|job| job.state() != JobState::Succeeded) || !stopped.is_empty();
        let started_at = jobs.first().and_then(|job| DateTime::parse_from_rfc3339(&job.created_at).ok());
        let (options, versions) = self.settings.map(|(_, options, versions)| (options, versions)).unzip();
        let pages = jobs.iter().map(|job| (job.total_pages - job.skipped_pages) as usize).sum();
        self.builder.finish(report::Scan {
            started_at: started_at.map_or_else(Utc::now, |date| date.to_utc()),
            // With no page opened, this report hands on the baseline's findings under the options that found them.
            options: options.or_else(|| baseline.map(|baseline| baseline.options().clone())).unwrap_or_default(),
            partial: is_cut_short || self.added < pages,
            messages: stopped.into_iter().chain(self.messages).collect(),
            versions,
            pages,
            baseline,
            waivers,
        })
    }
}

fn cap_notice(cap: &str) -> &'static str {
    match cap {
        "maxPages" => "The page cap was reached, and further pages were left out. Raise --max-pages to scan them.",
        "maxDepth" => "The depth cap was reached, and deeper pages were left out. Raise --max-depth to scan them.",
        _ => {
            "Addresses that differ only by a date, a filter or a page number were capped. List any that must be scanned."
        }
    }
}

fn options(analysis: &AnalyzeResponse) -> report::Options {
    let applied = analysis.applied.clone().unwrap_or_default();
    report::Options {
        standard: analysis.standard.clone(),
        best_practices: applied.best_practices,
        needs_review: applied.needs_review,
        experimental_rules: applied.experimental_rules,
        advanced_rules: analysis.advanced_rules.as_ref().map(|preset| preset.value.clone()),
        // Each page says which part of it was scanned.
        selector: Vec::new(),
        exclude: applied.exclude.into_iter().map(|path| path.segments).collect(),
        locale: applied.locale,
        igt_tools: applied.igt_tools,
        modal_trigger_selector: applied.modal_trigger_selector,
        modal_selector: applied.modal_selector,
        include_selectors: applied.include_selectors,
        model: applied.model,
    }
}

fn versions(analysis: &AnalyzeResponse) -> report::Versions {
    let versions = analysis.versions.clone().unwrap_or_default();
    report::Versions { a11yfarm: versions.a11yfarm, axe_core: versions.axe_core, browser: versions.browser }
}

fn page(url: String, name: String, analysis: AnalyzeResponse, error: Option<Failure>) -> report::Page {
    let given = |text: String| Some(text).filter(|text| !text.is_empty());
    let data = analysis.all_issues().into_iter().cloned().map(issue).collect();
    let applied = analysis.applied.unwrap_or_default();
    let (width, height) = (applied.viewport_width, applied.viewport_height);
    let frames = analysis.unscanned_frames.into_iter();
    report::Page {
        page_url: given(analysis.page_url)
            .or(error.as_ref().and_then(|error| error.url.clone()))
            .unwrap_or(url.clone()),
        name: given(name),
        title: given(analysis.title),
        viewport: (width > 0 && (width as i32, height as i32) != DEFAULT_VIEWPORT)
            .then_some(report::Viewport { width, height }),
        selector: applied.selector,
        error: error.map(|error| report::Failure {
            code: error.code().name(),
            message: error.message,
            step: error.step,
            url: error.url,
            field: error.field,
            retry_after_seconds: error.retry_after_seconds,
        }),
        messages: analysis.messages,
        http_status: analysis.http_status,
        settled: analysis.settled,
        unscanned_frames: frames
            .map(|frame| report::UnscannedFrame { selector: frame.selector, url: frame.url, reason: frame.reason })
            .collect(),
        omitted_issues: analysis.omitted_issues,
        incomplete: analysis.incomplete,
        screenshot: analysis.screenshot.map(|image| report::Screenshot {
            jpeg: image.data,
            width: image.width,
            height: image.height,
        }),
        url,
        data,
        ..report::Page::default()
    }
}

fn issue(issue: Issue) -> report::Issue {
    report::Issue {
        impact: issue.impact.as_deref().and_then(Impact::from_name),
        potential_impact: issue.potential_impact.as_deref().and_then(Impact::from_name),
        remediation: serde_json::value::to_raw_value(&issue.remediation).ok(),
        rect: issue.rect.map(|rect| report::Rect { x: rect.x, y: rect.y, width: rect.width, height: rect.height }),
        rule: issue.rule,
        description: issue.description,
        help_text: issue.help_text,
        help_url: issue.help_url,
        tags: issue.tags,
        source: issue.source,
        summary: issue.summary,
        selector: issue.selector,
        is_advanced: issue.is_advanced,
        is_needs_review: issue.is_needs_review,
        is_best_practice: issue.is_best_practice,
        is_manual: issue.is_manual,
        created_at: issue.created_at,
        fingerprint: issue.fingerprint,
        act_ids: issue.act_ids,
        rgaa_tests: issue.rgaa_tests,
        confidence: issue.confidence,
        baseline: None,
        waiver: None,
    }
}
