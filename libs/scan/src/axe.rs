//! Runs axe-core in every frame of a page.

use std::time::Duration;

use a11yfarm_browser::{Error, Page, Result, Script, World};
use a11yfarm_proto::{AnalyzeRequest, Failure, FailureCode, UnscannedFrame};
use futures::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use crate::{
    catalogue::{Rule, Stage},
    engine::Engine,
    findings::Report,
    frame::Frame,
    standards,
    suspect::Choice,
};

pub const SCRIPT: Script = Script(include_str!("axe.js"));
const OWN_RULES: &str = concat!(
    "(() => {",
    include_str!(concat!(env!("OUT_DIR"), "/rules.js")),
    "Object.assign(globalThis, { installRules, mayFind }) })()"
);

/// A frame that does not answer a trivial call in this time is stuck.
const FRAME_ANSWER: Duration = Duration::from_secs(4);

pub struct Axe<'a> {
    engine: &'a Engine,
    locale: Value,
    choice: Value,
    has_own_rules: bool,
}

#[derive(Default)]
pub struct Frames {
    /// Depth first, as `finishRun` takes them.
    partials: Vec<Option<String>>,
    /// The top frame first, and each parent before its children.
    pub scanned: Vec<Frame>,
    pub unscanned: Vec<UnscannedFrame>,
    /// A page is shown through `<object>`, which axe-core does not enter.
    pub has_embedded_page: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    partial: Option<String>,
    frames: Vec<Child>,
    has_embedded_page: bool,
}

#[derive(Deserialize)]
struct Child {
    context: Value,
    selector: Vec<String>,
    source: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Description {
    url: String,
    is_parsed: bool,
    is_empty: bool,
}

/// The parts of the page to scan, in axe-core's form.
pub async fn context(page: &Page, request: &AnalyzeRequest) -> Result<Value> {
    let resolve = async |field: &str, path: &[String]| {
        let scope = page.scope(path).await.map_err(|error| match error {
            Error::Refused(problem) => Failure::invalid(field, problem).into(),
            other => other,
        })?;
        // Within one frame, a list means a path through shadow roots.
        let parts = scope.frames.iter().map(|part| if let [css] = &part[..] { json!(css) } else { json!(part) });
        Ok::<_, Error>(scope.has_match.then(|| parts.collect::<Value>()))
    };
    let mut exclude = Vec::new();
    for (index, path) in request.exclude.iter().enumerate() {
        exclude.extend(resolve(&format!("exclude[{index}]"), &path.segments).await?);
    }
    if request.selector.is_empty() {
        return Ok(json!({ "exclude": exclude }));
    }
    let include = resolve("selector", &request.selector).await?.ok_or_else(|| {
        let message = format!("Selector did not match any element on the page: {}", json!(request.selector));
        FailureCode::SelectorNotFound.because(message).in_field("selector")
    })?;
    Ok(json!({ "include": [include], "exclude": exclude }))
}

fn described(rules: &[&Rule]) -> Value {
    rules.iter().map(|rule| json!({ "id": rule.id, "tags": rule.tags(), "impact": rule.impact })).collect()
}

async fn finish(top: &World, partials: Vec<Option<String>>, choice: Value) -> Result<Report> {
    let report: String = top.call(SCRIPT, "finish", vec![partials.into(), choice.into()]).await?;
    serde_json::from_str(&report).map_err(|error| Error::Refused(format!("unreadable results: {error}")))
}

impl<'a> Axe<'a> {
    pub fn new(engine: &'a Engine, request: &AnalyzeRequest, own: &Choice, max_findings: u32) -> Result<Self, Failure> {
        let choice = json!({
            "tags": standards::tags(request.standard(), request.best_practices()),
            "experimental": request.experimental_rules(),
            "needsReview": request.needs_review(),
            "maxFindings": max_findings,
            "own": described(&own.of_stage(Stage::Page)),
            "thorough": own.is_thorough,
        });
        Ok(Self {
            engine,
            locale: engine.locale(request.locale.as_deref())?,
            choice,
            has_own_rules: !own.rules.is_empty(),
        })
    }

    /// The caller enforces `deadline`; here it only keeps a frame from using up its parent's time.
    pub async fn run(&self, page: &Page, context: Value, deadline: Instant) -> Result<(Report, Frames)> {
        let top = page.world().await?;
        let run = self.run_in(&top, context, true).await?;
        let mut frames = Frames { scanned: vec![Frame::new(top.clone(), Vec::new(), None)], ..Frames::default() };
        self.descend(0, run, deadline, &mut frames).await;
        Ok((finish(&top, std::mem::take(&mut frames.partials), self.choice.clone()).await?, frames))
    }

    /// After [`Self::run`]: further rules of ours, in the top frame only.
    pub async fn run_own(&self, top: &World, rules: &[&Rule]) -> Result<Report> {
        let mut choice = self.choice.clone();
        choice["own"] = described(rules);
        top.call::<()>(SCRIPT, "runOwn", vec![choice.clone().into()]).await?;
        finish(top, Vec::new(), choice).await
    }

    async fn run_in(&self, world: &World, context: Value, is_top: bool) -> Result<Run> {
        world.load(&self.engine.source).await?;
        if self.has_own_rules {
            world.load(OWN_RULES).await?;
        }
        let mut internals = Value::Null;
        if let Some(gather) = self.engine.gather_internals()
            && let Some(element) = world.handle(SCRIPT, "customElement", vec![]).await?
        {
            // A page that has broken its own built-ins only loses what its internals would add.
            internals = world.evaluate_as_page(&element, &gather).await.unwrap_or_default();
        }
        let locale = if is_top { self.locale.clone() } else { Value::Null };
        let arguments =
            vec![context.into(), self.choice.clone().into(), locale.into(), internals.into(), is_top.into()];
        world.call(SCRIPT, "run", arguments).await
    }

    async fn descend(&self, at: usize, run: Run, deadline: Instant, frames: &mut Frames) {
        let (parent, path) = (&frames.scanned[at].world.clone(), frames.scanned[at].selector.clone());
        frames.has_embedded_page |= run.has_embedded_page;
        // All are probed before any is scanned, since frames that share a thread would delay each other.
        let entered = join_all(run.frames.iter().enumerate().map(|(index, child)| enter(parent, index, child))).await;
        for (index, (child, world)) in run.frames.into_iter().zip(entered).enumerate() {
            let selector = [&path[..], &child.selector].concat();
            let scan = async {
                let world = world?;
                let allowance = deadline.saturating_duration_since(Instant::now()) / 2;
                match timeout(allowance, self.run_in(&world, child.context, false)).await {
                    Ok(run) => Ok((run.map_err(|error| error.to_string())?, world)),
                    Err(_) => Err("it took too long".to_owned()),
                }
            };
            match scan.await {
                Ok((mut run, world)) => {
                    frames.partials.push(run.partial.take());
                    frames.scanned.push(Frame::new(world, selector, Some((at, index))));
                    Box::pin(self.descend(frames.scanned.len() - 1, run, deadline, frames)).await;
                }
                Err(reason) => {
                    frames.partials.push(None);
                    frames.unscanned.push(UnscannedFrame { selector, url: child.source, reason });
                }
            }
        }
    }
}

/// The world of a frame that holds its document, or why there is none to scan.
async fn enter(parent: &World, index: usize, child: &Child) -> Result<World, String> {
    let probe = async {
        let element = parent.handle(SCRIPT, "frame", vec![index.into()]).await?.ok_or(Error::Gone)?;
        let world = parent.inside(&element).await?;
        Ok::<_, Error>((world.call::<Description>(SCRIPT, "describe", vec![]).await?, world))
    };
    let (frame, world) =
        timeout(FRAME_ANSWER, probe).await.map_err(|_| "it does not respond")?.map_err(|error| error.to_string())?;
    let is_placeholder = frame.url == "about:blank" && frame.is_empty && child.source.starts_with("http");
    if is_placeholder || frame.url.starts_with("chrome-error:") {
        Err("its page did not load".to_owned())
    } else if !frame.is_parsed && frame.url != "about:blank" && frame.is_empty {
        Err("its page was still loading".to_owned())
    } else {
        Ok(world)
    }
}
