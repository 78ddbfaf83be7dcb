//! Says where each finding is: what surrounds it on the page and, on the user's own machine, where it is written.
//! A place that cannot be told is left out, and costs no gap.

mod colour;
mod position;
mod written;

use a11yfarm_browser::{Error, Result};
use a11yfarm_proto::{AnalyzeRequest, AnalyzeResponse, Context, Issue};
use a11yfarm_source::Sources;
use serde::Deserialize;
use tokio::time::{Instant, timeout_at};

use crate::{
    redact::Redactor,
    scene::{Frame, Scene, calls},
};
use position::Measured;
pub use position::digest;
use written::Written;

/// Of one frame's findings at one stage, those that are looked for in the source.
const MAX_LOCATED: usize = 2000;
const MAX_MISSING_TOLD: usize = 5;

calls! {
    places_of = "placesOf"(selectors: &[Vec<String>], components: &[&str], wants_texts: bool) -> Places;
    served_from = "servedFrom"() -> String;
    missing_files = "missingFiles"() -> Vec<String>;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Places {
    /// None for an element that cannot be found.
    places: Vec<Option<Place>>,
    texts: Vec<String>,
    not_css: Vec<String>,
}

#[derive(Deserialize)]
struct Place {
    context: Context,
    position: Option<Measured>,
    components: Vec<String>,
}

pub struct Placer<'a> {
    scene: &'a Scene<'a>,
    redactor: &'a Redactor,
    /// The CSS of the waivers.
    components: Vec<&'a str>,
    /// The page's texts are read once, and not for a state.
    wants_texts: bool,
    written: Option<Written<'a>>,
    /// The browser is slow to explain its cascade, so among many pages only the user's own are worth it.
    is_alone: bool,
}

impl<'a> Placer<'a> {
    pub fn new(
        scene: &'a Scene<'a>,
        (request, redactor): (&'a AnalyzeRequest, &'a Redactor),
        sources: Option<&'a Sources>,
        is_whole_page: bool,
        is_alone: bool,
    ) -> Self {
        let components = request.waivers.iter().filter_map(|waiver| waiver.component.as_deref()).collect();
        let written = sources.map(Written::new);
        Self { scene, redactor, components, wants_texts: is_whole_page, written, is_alone: is_alone && is_whole_page }
    }

    /// Whether the page has named a source file, found or not.
    pub fn has_met_sources(&self) -> bool {
        self.written.as_ref().is_some_and(|written| written.has_met_sources)
    }

    /// For the findings that are new since the last call. A later stage may change the page, so it follows each.
    pub async fn place_new(&mut self, response: &mut AnalyzeResponse, deadline: Instant) -> Result<()> {
        let (scene, AnalyzeResponse { issues, guided_tests, observed, texts, messages, .. }) = (self.scene, response);
        let guided = guided_tests.values_mut().flat_map(|test| &mut test.issues);
        let judged =
            observed.iter_mut().flat_map(|observed| &mut observed.findings).filter(|it| !it.selector.is_empty());
        let mut by_frame: Vec<Vec<&mut Issue>> = scene.frames.iter().map(|_| Vec::new()).collect();
        for issue in issues.iter_mut().chain(guided).chain(judged).filter(|issue| issue.context.is_none()) {
            issue.context = Some(Context::default());
            by_frame[scene.frame_of(&issue.selector).0].push(issue);
        }
        for (frame, mut issues) in scene.frames.iter().zip(by_frame).filter(|(_, issues)| !issues.is_empty()) {
            match timeout_at(deadline, self.in_frame(frame, &mut issues, texts, messages)).await {
                Ok(Err(Error::Failed(failure))) if failure.code().is_crash() => return Err(failure.into()),
                Ok(Err(error)) => tracing::debug!(%error, "findings were not placed"),
                _ => {}
            }
        }
        Ok(())
    }

    async fn in_frame(
        &mut self,
        frame: &'a Frame,
        issues: &mut [&mut Issue],
        texts: &mut Vec<u32>,
        messages: &mut Vec<String>,
    ) -> Result<()> {
        let selectors: Vec<_> = issues.iter().map(|issue| issue.selector[frame.selector.len()..].to_vec()).collect();
        let wants_texts = frame.parent.is_none() && std::mem::take(&mut self.wants_texts);
        let found = frame.places_of(&selectors, &self.components, wants_texts).await?;
        texts.extend(found.texts.into_iter().map(|text| digest(text, self.redactor)));
        for css in found.not_css {
            let message = format!("A waiver's component is not valid CSS, so it covers nothing: {css}");
            messages.extend((!messages.contains(&message)).then_some(message));
        }
        let around = self.components_around(frame).await?;
        for (issue, Place { context, position, components }) in
            issues.iter_mut().zip(found.places).filter_map(|(issue, place)| Some((issue, place?)))
        {
            issue.context = Some(context);
            issue.position = position.map(|position| position.digested(frame, self.redactor));
            issue.components = [components, around.clone()].concat();
        }
        if let Some(written) = &mut self.written {
            let locations = written.locate(frame, &selectors[..selectors.len().min(MAX_LOCATED)]).await?;
            issues.iter_mut().zip(locations).for_each(|(issue, location)| issue.location = location);
        }
        if self.is_alone || issues.iter().any(|issue| issue.location.is_some()) {
            colour::explain(frame, issues, self.written.as_ref()).await?;
        }
        Ok(())
    }

    /// Those that a frame's own element lies in, as does a third party's widget.
    async fn components_around(&self, mut frame: &'a Frame) -> Result<Vec<String>> {
        let mut around = Vec::new();
        while let Some((parent, _)) = frame.parent.filter(|_| !self.components.is_empty()) {
            let outer = &self.scene.frames[parent];
            let path = [frame.selector[outer.selector.len()..].to_vec()];
            let found = outer.places_of(&path, &self.components, false).await?;
            around.extend(found.places.into_iter().flatten().flat_map(|place| place.components));
            frame = outer;
        }
        Ok(around)
    }

    /// A page that lacks its styles has other faults than the real one.
    pub async fn note_missing_files(&self, response: &mut AnalyzeResponse) {
        let mut missing = self.scene.top().missing_files().await.unwrap_or_default();
        missing.truncate(MAX_MISSING_TOLD);
        let is_of_folder = self.written.as_ref().is_some_and(|written| written.sources.serves(&response.page_url));
        let files = missing.join(", ");
        response.messages.extend((!missing.is_empty()).then(|| match is_of_folder {
            true => format!(
                "The page was scanned without {files}, which the served folder lacks. Give the folder that is the \
                 site's root."
            ),
            false => format!("The page was scanned without {files}, for which its server answered with an error."),
        }));
    }
}
