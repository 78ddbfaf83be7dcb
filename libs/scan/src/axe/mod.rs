//! Runs axe-core in every frame of a page.

mod engine;
mod report;

use std::time::Duration;

use a11yfarm_browser::{Error, Page, Result, Script, World};
use a11yfarm_proto::{AnalyzeRequest, AnalyzeResponse, Failure, FailureCode, Gap, GapKind, Step, UnscannedFrame};
use futures::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use crate::{
    act::element,
    choice::{Choice, wanted_tags},
    finding::Element,
    issues::add_gap,
    scene::{Frame, SCAN, calls},
};
pub use engine::{AXE_CORE_VERSION, Engine};
pub use report::{Contrast, Report};

/// What a frame holds, asked before any of our scripts is there.
const DESCRIBE: Script = Script(
    r#"({ it: () => ({ url: document.URL, isParsed: document.readyState !== "loading", isEmpty: !document.body?.hasChildNodes(),
        status: performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0 }) })"#,
);

/// A frame that does not answer a trivial call in this time is stuck.
const FRAME_ANSWER: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub struct Axe<'a> {
    engine: &'a Engine,
    locale: Value,
    choice: Value,
    hidden_frames: HiddenFrames,
    follows_steps: bool,
    /// The page has been entered and scrolled through before.
    is_again: bool,
}

/// Which to enter, for our own rules, of the frames that axe-core leaves out as hidden from assistive technology.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum HiddenFrames {
    /// axe-core runs alone, on the page as it loaded.
    None,
    Seen,
    /// An audit counts what is hidden too.
    All,
}

#[derive(Default)]
pub struct Frames {
    /// Depth first, as `finishRun` takes them.
    partials: Vec<Option<String>>,
    /// The top frame first, and each parent before its children.
    pub scanned: Vec<Frame>,
    pub unscanned: Vec<UnscannedFrame>,
    /// Scanned frames that show an error page instead of their own, each with its HTTP status.
    pub erring: Vec<(Vec<String>, u16)>,
    /// The `<object>` elements that show a page, which axe-core does not enter.
    pub embedded_pages: Vec<Element>,
}

impl Frames {
    /// Tells of those that were not scanned, and gives the others.
    pub fn record(self, response: &mut AnalyzeResponse) -> Vec<Frame> {
        self.unscanned.iter().for_each(|frame| add_gap(response, Gap::unread_frame(frame)));
        response.unscanned_frames = self.unscanned;
        for (selector, status) in self.erring {
            let message =
                format!("The frame {} answered HTTP {status}: only its error page was scanned.", selector.join(" >> "));
            add_gap(response, GapKind::UnreadFrame.because(message).within(&selector));
        }
        for object in self.embedded_pages {
            let message = "A page shown through <object> was not scanned: scan its own address.";
            add_gap(response, GapKind::EmbeddedPage.because(message).within(&object.selector));
        }
        self.scanned
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    partial: Option<String>,
    frames: Vec<Child>,
    embedded_pages: Vec<Element>,
}

#[derive(Deserialize)]
struct Child {
    /// Null for a hidden frame.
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
    status: u16,
}

/// From its part in each frame. Within one frame, a list means a path through shadow roots.
pub fn path_of<'a>(parts: impl IntoIterator<Item = &'a [String]>) -> Value {
    parts.into_iter().map(|part| if let [css] = part { json!(css) } else { json!(part) }).collect()
}

async fn resolve(page: &Page, field: &str, path: &[String]) -> Result<Option<Value>> {
    let scope = element::scope(page, path).await.map_err(|error| match error {
        Error::Refused(problem) => Failure::invalid(field, problem).into(),
        other => other,
    })?;
    Ok(scope.has_match.then(|| path_of(scope.frames.iter().map(Vec::as_slice))))
}

/// The parts of the page to leave out, in axe-core's form.
pub async fn excluded(page: &Page, request: &AnalyzeRequest) -> Result<Vec<Value>> {
    let mut exclude = Vec::new();
    for (index, path) in request.exclude.iter().enumerate() {
        exclude.extend(resolve(page, &format!("exclude[{index}]"), &path.segments).await?);
    }
    exclude.extend(exempted(page, request).await?.into_iter().map(|(_, path)| path));
    Ok(exclude)
}

/// The audit's exemptions that this page has, each by its name.
pub async fn exempted<'a>(page: &Page, request: &'a AnalyzeRequest) -> Result<Vec<(&'a str, Value)>> {
    let mut found = Vec::new();
    for (index, exemption) in request.exempt.iter().enumerate() {
        let path =
            resolve(page, &format!("exempt[{index}].selector"), std::slice::from_ref(&exemption.selector)).await?;
        found.extend(path.map(|path| (exemption.name.as_str(), path)));
    }
    Ok(found)
}

/// The parts of the page to scan, in axe-core's form.
pub async fn context(page: &Page, request: &AnalyzeRequest) -> Result<Value> {
    let exclude = excluded(page, request).await?;
    if request.selector.is_empty() {
        return Ok(json!({ "exclude": exclude }));
    }
    let include = resolve(page, "selector", &request.selector).await?.ok_or_else(|| {
        let message = format!("Selector did not match any element on the page: {}", json!(request.selector));
        FailureCode::SelectorNotFound.because(message).in_field("selector")
    })?;
    Ok(json!({ "include": [include], "exclude": exclude }))
}

calls! {
    run_axe = "runAxe"(context: Value, choice: &Value, locale: &Value, internals: Value, hidden_frames: HiddenFrames) -> Run;
    enter_hidden = "enterHiddenFrame"(hidden_frames: HiddenFrames) -> Run;
    finish_axe = "finishAxe"(partials: Vec<Option<String>>, choice: &Value) -> String;
}

impl<'a> Axe<'a> {
    pub fn new(engine: &'a Engine, request: &AnalyzeRequest, own: &Choice, max_findings: u32) -> Result<Self, Failure> {
        let hidden_frames = match (own.is_audit, own.sees_whole_page) {
            (true, _) => HiddenFrames::All,
            (_, true) => HiddenFrames::Seen,
            _ => HiddenFrames::None,
        };
        let needed = own.needed_of_axe();
        let mut only: Vec<_> = request.rules.iter().map(String::as_str).collect();
        if !only.is_empty() {
            only.extend(&needed);
        }
        let choice = json!({
            "named": Vec::from_iter(request.rules.iter().filter(|id| a11yfarm_rules::rule(id).is_none())),
            "only": only,
            "without": Vec::from_iter(request.disable_rules.iter().filter(|id| !needed.contains(&id.as_str()))),
            "tags": wanted_tags(request),
            "experimental": request.experimental_rules(),
            "needsReview": request.needs_review(),
            "maxFindings": max_findings,
        });
        Ok(Self {
            engine,
            locale: engine.locale(request.locale.as_deref())?,
            choice,
            hidden_frames,
            follows_steps: request.before.iter().any(Step::acts),
            is_again: false,
        })
    }

    pub fn again(&self) -> Self {
        Self { is_again: true, ..self.clone() }
    }

    /// For finding frames, which takes a run. axe-core refuses one with no rule.
    pub fn without_rules(&self) -> Self {
        let mut bare = self.clone();
        bare.choice["only"] = json!(["document-title"]);
        bare
    }

    /// Enters every frame, and scans none.
    pub async fn frames(&self, page: &Page, context: Value, deadline: Instant) -> Result<Frames> {
        let bare = self.without_rules();
        Ok(bare.run(page, bare.enter(page, deadline).await?, context, deadline).await?.1)
    }

    async fn frame(&self, world: World, selector: Vec<String>, parent: Option<(usize, usize)>) -> Result<Frame> {
        match self.is_again {
            true => Frame::enter_again(world, &self.engine.source, selector, parent).await,
            false => Frame::enter(world, &self.engine.source, selector, parent).await,
        }
    }

    /// The top frame, with all of its content brought in.
    pub async fn enter(&self, page: &Page, deadline: Instant) -> Result<Frame> {
        let top = self.frame(page.world().await?, Vec::new(), None).await?;
        self.tour(page, &top, &[], deadline).await?;
        Ok(top)
    }

    async fn tour(&self, page: &Page, frame: &Frame, above: &[Frame], deadline: Instant) -> Result<()> {
        if self.hidden_frames == HiddenFrames::None || self.is_again {
            Ok(())
        } else {
            frame.tour(page, above, self.follows_steps, deadline).await
        }
    }

    /// The caller enforces `deadline`; here it only keeps a frame from using up its parent's time.
    pub async fn run(
        &self,
        page: &Page,
        mut top: Frame,
        context: Value,
        deadline: Instant,
    ) -> Result<(Report, Frames)> {
        let run = self.run_in(&mut top, context).await?;
        let mut frames = Frames { scanned: vec![top], ..Frames::default() };
        self.descend(page, 0, run, deadline, &mut frames).await;
        let report = frames.scanned[0].finish_axe(std::mem::take(&mut frames.partials), &self.choice).await?;
        let report =
            serde_json::from_str(&report).map_err(|error| Error::Refused(format!("unreadable results: {error}")))?;
        Ok((report, frames))
    }

    async fn run_in(&self, frame: &mut Frame, context: Value) -> Result<Run> {
        if context.is_null() {
            return frame.enter_hidden(self.hidden_frames).await;
        }
        let custom = frame.world.handle(SCAN, "customElement", vec![]).await?;
        frame.has_custom_elements = custom.is_some();
        let mut internals = Value::Null;
        if let Some((gather, element)) = self.engine.gather_internals().zip(custom) {
            // A page that has broken its own built-ins only loses what its internals would add.
            internals = frame.world.evaluate_as_page(&element, &gather).await.unwrap_or_default();
        }
        let locale = if frame.parent.is_none() { &self.locale } else { &Value::Null };
        frame.run_axe(context, &self.choice, locale, internals, self.hidden_frames).await
    }

    async fn descend(&self, page: &Page, at: usize, mut run: Run, deadline: Instant, frames: &mut Frames) {
        let (parent, path) = (&frames.scanned[at].world.clone(), frames.scanned[at].selector.clone());
        run.embedded_pages.iter_mut().for_each(|object| frames.scanned[at].place(object));
        frames.embedded_pages.append(&mut run.embedded_pages);
        // All are probed before any is scanned, since frames that share a thread would delay each other.
        let entered = join_all(run.frames.iter().enumerate().map(|(index, child)| enter(parent, index, child))).await;
        for (index, (child, entered)) in run.frames.into_iter().zip(entered).enumerate() {
            let selector = [&path[..], &child.selector].concat();
            if let Ok((_, status @ 400..)) = entered {
                frames.erring.push((selector.clone(), status));
            }
            let is_for_axe = !child.context.is_null();
            let scan = async {
                let (world, allowance) = (entered?.0, deadline.saturating_duration_since(Instant::now()) / 2);
                let run = async {
                    let end = Instant::now() + allowance;
                    let mut frame = self.frame(world, selector.clone(), Some((at, index))).await?;
                    self.tour(page, &frame, &frames.scanned, end).await?;
                    Ok::<_, Error>((self.run_in(&mut frame, child.context).await?, frame))
                };
                match timeout(allowance, run).await {
                    Ok(run) => run.map_err(|error| error.to_string()),
                    Err(_) => Err("it took too long".to_owned()),
                }
            };
            match scan.await {
                Ok((mut run, frame)) => {
                    frames.partials.extend(is_for_axe.then(|| run.partial.take()));
                    frames.scanned.push(frame);
                    Box::pin(self.descend(page, frames.scanned.len() - 1, run, deadline, frames)).await;
                }
                Err(reason) => {
                    frames.partials.extend(is_for_axe.then_some(None));
                    frames.unscanned.push(UnscannedFrame { selector, url: child.source, reason });
                }
            }
        }
    }
}

/// The world and the HTTP status of a frame that holds a document, or why there is none to scan.
async fn enter(parent: &World, index: usize, child: &Child) -> Result<(World, u16), String> {
    let probe = async {
        let element = parent.handle(SCAN, "frameAt", vec![index.into()]).await?.ok_or(Error::Gone)?;
        let world = parent.inside(&element).await?;
        Ok::<_, Error>((world.call::<Description>(DESCRIBE, "it", vec![]).await?, world))
    };
    let (frame, world) =
        timeout(FRAME_ANSWER, probe).await.map_err(|_| "it does not respond")?.map_err(|error| error.to_string())?;
    let is_placeholder = frame.url == "about:blank" && frame.is_empty && child.source.starts_with("http");
    if is_placeholder || frame.url.starts_with("chrome-error:") {
        Err("its page did not load".to_owned())
    } else if !frame.is_parsed && frame.url != "about:blank" && frame.is_empty {
        Err("its page was still loading".to_owned())
    } else {
        Ok((world, frame.status))
    }
}
