//! Scans what a page shows now: all of it, or the part that exploring has revealed.

use std::{mem::take, time::Duration};

use a11yfarm_browser::Result;
use a11yfarm_proto::{AnalyzeRequest, AnalyzeResponse, Policy};
use prost::Message;
use serde_json::Value;
use tokio::time::Instant;

use crate::{
    axe::Axe,
    choice::Choice,
    place::Placer,
    redact::Redactor,
    scanner::{Scanner, Within},
    scene::Scene,
    stages::{self, Context, Extent, Known},
};

/// What stays the same for all that one visit scans.
pub struct Surveyor<'a> {
    pub scanner: &'a Scanner,
    pub within: &'a Within<'a>,
    pub request: &'a AnalyzeRequest,
    pub policy: &'a Policy,
    pub choice: &'a Choice,
    pub axe: &'a Axe<'a>,
    pub redactor: Redactor,
    /// For each stage.
    pub limit: Duration,
    /// For all of them.
    pub end: Instant,
}

impl Surveyor<'_> {
    /// For a stage that begins now.
    pub fn deadline(&self) -> Instant {
        self.end.min(Instant::now() + self.limit)
    }

    pub fn blank_response(&self) -> AnalyzeResponse {
        AnalyzeResponse { observed: self.choice.is_audit.then(Default::default), ..Default::default() }
    }

    pub fn context<'c>(
        &'c self,
        scene: &'c Scene<'c>,
        response: &'c mut AnalyzeResponse,
        extent: Extent,
    ) -> Context<'c> {
        let conditions = self.request.conditions().encode_to_vec();
        Context {
            scene,
            choice: self.choice,
            request: self.request,
            policy: self.policy,
            model_client: &self.scanner.model_client,
            redactor: &self.redactor,
            recall: self.scanner.focus_memory.of(self.within.scan.map(|scan| (scan, conditions))),
            response,
            rules: Vec::new(),
            soft_end: self.end,
            known: Known::default(),
            extent,
        }
    }

    pub fn placer<'c>(&'c self, scene: &'c Scene<'c>, extent: Extent) -> Placer<'c> {
        let (sources, is_alone) = (self.scanner.sources.as_deref(), self.within.admit.is_none());
        Placer::new(scene, (self.request, &self.redactor), sources, extent == Extent::Page, is_alone)
    }

    /// Runs axe-core and the stages on `parts`, given in axe-core's form, of a page that has been entered.
    pub async fn scan(&self, entered: &Scene<'_>, parts: Value, extent: Extent) -> Result<AnalyzeResponse> {
        let (axe, page, mut response) = (self.axe.again(), entered.page, self.blank_response());
        let deadline = self.deadline();
        let (mut report, frames) = axe.run(page, axe.enter(page, deadline).await?, parts, deadline).await?;
        let scene = Scene::new(page, frames.record(&mut response), entered.acts.clone());
        let known =
            Known { contrast: take(&mut report.contrast), windows_opened: page.windows_opened(), ..Known::default() };
        report.record(&mut response);
        let mut context = Context { known, ..self.context(&scene, &mut response, extent) };
        Box::pin(stages::run(&mut context, &mut self.placer(&scene, extent), self.limit, self.end, &|_| {})).await?;
        Ok(response)
    }
}
