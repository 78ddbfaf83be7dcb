//! Shows the largest images of the top frame to a model, with their text alternatives.

use a11yfarm_browser::{Error, Result};
use a11yfarm_proto::{GapKind, Model};
use serde_json::json;
use tokio::time::timeout_at;
use url::{Position, Url};

use super::{
    context::{Context, Outcome, degraded},
    model_client::question,
};
use crate::{
    finding::{CANT_TELL, Element, Finding},
    scene::calls,
};

const MAX_IMAGES: usize = 8;
/// No model has been shown to be right often enough for the default preset, however sure it says that it is.
const MAX_CONFIDENCE: f64 = 0.6;

calls! {
    images_to_judge = "imagesToJudge"() -> Vec<Element>;
}

pub async fn run(cx: &mut Context<'_>) -> Result<Outcome> {
    let (model, images) = (cx.policy.model.as_ref().ok_or(Error::Gone)?, cx.scene.top().images_to_judge().await?);
    let (mut outcome, mut sent, mut cached) = (Outcome::default(), 0, 0);
    let judge_each = async {
        for element in images.iter().take(MAX_IMAGES) {
            let mut alternative = element.name.clone();
            cx.redactor.text(&mut alternative);
            let jpeg =
                cx.scene.page.picture(element.rect.unwrap_or_default(), 80).await.map_err(|error| error.to_string())?;
            let question = question(model, &alternative, &jpeg);
            let known = cx.model_client.cached(model, &question);
            *(if known.is_some() { &mut cached } else { &mut sent }) += 1;
            let answer = match known {
                Some(answer) => Some(answer),
                None => cx.model_client.ask(model, &question).await.map_err(|why| format!("the model {why}"))?,
            };
            let Some(answer) = answer else {
                let gap = degraded(GapKind::Failed, "text alternatives", "the model's answer does not fit the schema");
                outcome.gaps.push(gap.within(&element.selector));
                continue;
            };
            if !answer.fits {
                let reason: String = answer.reason.chars().filter(|one| !one.is_control()).take(200).collect();
                let confidence = answer.confidence.clamp(CANT_TELL, MAX_CONFIDENCE);
                let finding = Finding::new("advanced/image-alt-mismatch", "model", confidence, element)
                    .with(json!({ "model": model.name, "alternative": alternative, "reason": reason }));
                outcome.findings.push(Finding { model: Some(model.name.clone()), ..finding });
            }
        }
        Ok(())
    };
    // A failure must still tell what was sent, so it is a gap here rather than an error.
    let failure: Option<String> =
        timeout_at(cx.soft_end, judge_each).await.unwrap_or(Err("it ran out of time".into())).err();
    outcome.gaps.extend(failure.map(|why| degraded(GapKind::Failed, "text alternatives", &why)));
    if images.len() > MAX_IMAGES {
        let why = format!("the model sees the {MAX_IMAGES} largest images, of {}", images.len());
        outcome.gaps.push(degraded(GapKind::BudgetReached, "text alternatives", &why));
    }
    cx.response.messages.extend(disclosure(model, sent, cached));
    Ok(outcome)
}

fn disclosure(model: &Model, sent: usize, cached: usize) -> Option<String> {
    let url = Url::parse(&model.url).ok().filter(|_| sent + cached > 0)?;
    let (name, host) = (&model.name, &url[Position::BeforeHost..Position::AfterPort]);
    Some(format!(
        "{sent} cropped image(s) and their text alternatives were sent to the model {name} at {host}; {cached} more had a \
         cached answer."
    ))
}
