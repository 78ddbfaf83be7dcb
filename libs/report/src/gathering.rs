//! From the results of a scan's jobs to its report.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
};

use a11yfarm_proto::{AnalyzeResponse, Failure, Job, JobState, Onward, PageResult, Versions};
use a11yfarm_rules::all_issues;
use chrono::{DateTime, Utc};
use url::Url;

use crate::{Baseline, Builder, Options, Page, Report, Scan, Viewport, Waiver, routes::Routes};

pub struct Gathering {
    builder: Builder<u64>,
    /// Those of the first page in order, whichever ended first.
    settings: Option<(u64, Options, Versions)>,
    messages: BTreeSet<String>,
    added: usize,
    is_private: bool,
    /// By origin: what stopped a crawl at its start, or none once any page there has led on.
    obstacles: BTreeMap<String, Option<String>>,
    routes: Routes,
    /// Those that its jobs were given.
    waivers: Vec<Waiver>,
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
            routes: Routes::default(),
            waivers: Vec::new(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.added == 0
    }

    pub fn note(&mut self, message: String) {
        self.messages.insert(message);
    }

    fn note_onward(&mut self, url: &str, Onward { goes_on, obstacle, of_routes }: Onward) {
        self.routes.add(url, &of_routes);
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
            self.waivers = Waiver::given_to(&analysis);
            self.settings = Some((place, Options::of(&analysis), analysis.versions.clone().unwrap_or_default()));
        }
        self.added += 1;
        self.builder.add(place, page(result.url, result.name, analysis, result.error))
    }

    /// `jobs` are as last seen. `waivers` apply beside their own.
    pub fn finish(mut self, jobs: &[Job], baseline: Option<&Baseline>, waivers: &[Waiver]) -> io::Result<Report> {
        for cap in jobs.iter().flat_map(|job| &job.caps_reached) {
            match cap.as_str() {
                "perRoute" => self.messages.extend(self.routes.notices()),
                cap => self.messages.extend(cap_notice(cap).map(str::to_owned)),
            }
        }
        // That of a failed job is its page's.
        let causes = jobs.iter().filter(|job| job.state() != JobState::Failed).filter_map(|job| job.error.as_ref());
        self.messages.extend(causes.map(Failure::to_string));
        self.waivers.retain(|waiver| !waivers.contains(waiver));
        let waivers = &[waivers, &self.waivers].concat();
        let stopped = self.obstacles.into_iter().filter_map(|(origin, obstacle)| {
            Some(format!("The crawl of {origin} stopped at its first page: {}.", obstacle?))
        });
        let stopped: Vec<_> = stopped.collect();
        let is_cut_short = jobs.iter().any(Job::is_cut_short) || !stopped.is_empty();
        let started_at = jobs.first().and_then(|job| DateTime::parse_from_rfc3339(&job.created_at).ok());
        let (options, versions) = self.settings.map(|(_, options, versions)| (options, versions)).unzip();
        let pages = jobs.iter().map(|job| (job.total_pages - job.skipped_pages) as usize).sum();
        self.builder.finish(Scan {
            started_at: started_at.map_or_else(Utc::now, |date| date.to_utc()),
            // With no page opened, this report hands on the baseline's findings under the options that found them.
            options: options.or_else(|| baseline.map(|baseline| baseline.options.clone())).unwrap_or_default(),
            partial: is_cut_short || self.added < pages,
            private: self.is_private,
            messages: stopped.into_iter().chain(self.messages).collect(),
            versions,
            pages,
            baseline,
            waivers,
        })
    }
}

/// The farm's own caps are the job's error.
fn cap_notice(cap: &str) -> Option<&'static str> {
    Some(match cap {
        "maxPages" => "The page cap was reached, and further pages were left out. Raise --max-pages to scan them.",
        "maxDepth" => "The depth cap was reached, and deeper pages were left out. Raise --max-depth to scan them.",
        "similarPages" => {
            "Addresses that differ only by a date, a filter or a page number were capped. List any that must be scanned."
        }
        _ => return None,
    })
}

fn page(url: String, name: String, analysis: AnalyzeResponse, error: Option<Failure>) -> Page {
    let given = |text: String| Some(text).filter(|text| !text.is_empty());
    let data = all_issues(&analysis).into_iter().map(|issue| issue.clone().into()).collect();
    let applied = analysis.applied.unwrap_or_default();
    let viewport = Viewport { width: applied.viewport_width, height: applied.viewport_height };
    Page {
        page_url: given(analysis.page_url).or(error.as_ref().and_then(|error| error.url.clone())).unwrap_or_default(),
        name: given(name),
        title: given(analysis.title),
        viewport: (viewport.width > 0 && viewport != Viewport::DEFAULT).then_some(viewport),
        conditions: applied.conditions,
        states: analysis.states,
        closed_widgets: analysis.closed_widgets,
        reused: analysis.is_reused,
        selector: applied.selector,
        reached_by: applied.reached_by,
        script_errors: analysis.script_errors,
        messages: analysis.messages,
        http_status: analysis.http_status,
        settled: analysis.settled,
        unscanned_frames: analysis.unscanned_frames,
        omitted_issues: analysis.omitted_issues,
        gaps: analysis.gaps,
        screenshot: analysis.screenshot,
        texts: analysis.texts,
        heading: given(analysis.heading),
        url,
        data,
        error,
        ..Page::default()
    }
}
