//! One job: opens a widget, scans what it shows, judges how it behaves, and closes it.

use a11yfarm_browser::Result;
use a11yfarm_proto::{AnalyzeResponse, Item, State, Subject};
use a11yfarm_rules::Stage;
use serde_json::json;
use tokio::time::Instant;

use super::{
    Depth, Ending, Explorer,
    behaviour::Trial,
    hand::{Effect, Hand},
    leads,
    merge::Found,
    plan::{Job, Obstacle, short_digest},
    shortcuts::{self, Keys},
    widget::{self, Kind, Widget},
};
use crate::{
    axe,
    scene::{Scene, calls},
    stages::{Extent, Outcome, Purpose, reason},
};

calls! {
    widen_scope = "widenScope"() -> ();
    show_revealed = "showRevealed"() -> ();
    is_back = "isBack"() -> bool;
}

pub async fn widen_scope(scene: &Scene<'_>) -> Result<()> {
    scene.top().widen_scope().await?;
    for frame in &scene.frames[1..] {
        // One that has gone has no widget left to find.
        let _ = frame.widen_scope().await;
    }
    Ok(())
}

/// Whether what was held back may have been for the state to show.
fn may_lack_content(widget: &Widget, effect: &Effect) -> bool {
    let (change, has_opened) = (&effect.change, widget.is_opener() || effect.change.modal.is_some());
    match has_opened {
        true if change.is_waiting => effect.is_starved || effect.asked_elsewhere,
        true => effect.is_starved && !widget.has_content,
        // A press that sends something, and opens nothing, is an action.
        false => effect.is_starved && !effect.tried_to_write,
    }
}

impl Explorer<'_> {
    pub(super) async fn try_job(&mut self, scene: &Scene<'_>, job: &Job, is_fresh: bool) -> Result<Ending> {
        let is_hampered = !is_fresh && scene.acts.ceiling() < job.control().allows();
        let mut around = None;
        if let Some((widget, gesture)) = &job.parent {
            let Some(hand) = Hand::find(scene, widget, 0).await? else {
                return Ok(Ending::Missed(Obstacle::OutOfReach));
            };
            let Some(effect) = hand.perform(*gesture).await? else { return Ok(Ending::Missed(Obstacle::OutOfReach)) };
            around = Some((hand, effect));
        }
        let is_untouched = around.is_none() && !job.widget.is_form();
        let out_of_reach = if is_untouched { Ending::Inert } else { Ending::Missed }(Obstacle::OutOfReach);
        let Some(hand) = Hand::find(scene, &job.widget, usize::from(around.is_some())).await? else {
            return Ok(out_of_reach);
        };
        let element = hand.frame().describe_one(hand.id).await?;
        let effect = match job.widget.kind {
            Kind::Keys => match shortcuts::find(&hand).await? {
                Keys::Shortcut(effect) => effect,
                Keys::Unclear => return Ok(Ending::Done),
                Keys::Inert => {
                    self.note_for_audit(Subject::TopKeysInert, Item::default());
                    return Ok(Ending::Done);
                }
            },
            _ => match hand.open().await? {
                Some(effect) => effect,
                // It only listens, and lets the pointer through.
                None if job.widget.kind == Kind::Hover && !job.widget.is_declared => return Ok(Ending::Done),
                None => return Ok(out_of_reach),
            },
        };
        if effect.is_starved && is_hampered {
            return Ok(Ending::Missed(Obstacle::Starved));
        }
        let change = &effect.change;
        let is_other_page =
            change.route.is_some() && change.modal.is_none() && (change.is_control_gone || !job.widget.is_opener());
        if job.widget.is_opener() && change.roots.is_empty() && !is_other_page && change.destination.is_none() {
            if effect.is_starved {
                return Ok(Ending::Missed(Obstacle::Starved));
            } else if !change.is_evident && !job.widget.takes_text {
                return Ok(if is_untouched { Ending::Inert } else { Ending::Missed }(Obstacle::StaysClosed));
            }
        }
        if self.surveyor.within.wants_links && hand.at == 0 {
            let is_in_question = around.as_ref().is_some_and(|(_, effect)| effect.change.is_question);
            leads::add(scene.page, job, &effect, is_in_question, self.links).await?;
        }
        if !is_other_page && may_lack_content(&job.widget, &effect) {
            self.plan.miss(&Widget { has_content: false, ..job.widget.clone() }, Obstacle::Starved);
        }

        let is_in_modal = around.as_ref().is_some_and(|(_, effect)| effect.change.modal.is_some());
        let trial = Trial { hand: &hand, effect: &effect, element, is_in_modal };
        let is_closed = Box::pin(self.examine(job, &trial, is_other_page)).await?;
        if !is_closed {
            return Ok(Ending::Spoilt);
        }
        if let Some((hand, effect)) = &around {
            hand.close(effect).await?;
        }
        Ok(if hand.frame().is_back().await? { Ending::Done } else { Ending::Spoilt })
    }

    /// Whether it could be closed.
    async fn examine(&mut self, job: &Job, trial: &Trial<'_>, is_other_page: bool) -> Result<bool> {
        let (surveyor, Trial { hand, effect, .. }) = (self.surveyor, trial);
        let (scene, change) = (hand.scene, &effect.change);
        let mut behaviour = surveyor.blank_response();
        let outcome = trial.read(&mut surveyor.context(scene, &mut behaviour, Extent::State)).await?;
        let reaction = self.reaction_to(trial).await?;
        let is_new = !is_other_page && !change.roots.is_empty() && self.is_new(job, effect);
        let mut found = Found { response: surveyor.blank_response(), shot: None, reaction: None };
        if is_new || !outcome.findings.is_empty() {
            hand.frame().show_revealed().await?;
            found = self.begin_state(scene).await?;
        }
        self.record(scene, &mut found, outcome).await?;
        if is_new {
            self.plan_inside(job, hand, effect).await?;
            let include: Vec<_> = change.roots.iter().map(|path| scene.in_axe_form(hand.at, path)).collect();
            let parts = json!({ "include": include, "exclude": axe::excluded(scene.page, surveyor.request).await? });
            let is_fleeting = change.closes_on_tab || job.widget.kind == Kind::Hover;
            for frame in [scene.top(), hand.frame()] {
                frame.remember_place().await?;
            }
            let shown = surveyor.scan(scene, parts, if is_fleeting { Extent::Glimpse } else { Extent::State }).await;
            widen_scope(scene).await?;
            found.add(scene, self.response, shown?).await?;
        }

        let mut outcome = Outcome::default();
        let closing = async {
            let mut context = surveyor.context(scene, &mut behaviour, Extent::State);
            let is_closed =
                !is_other_page && (!change.has_reacted || trial.use_and_close(&mut context, &mut outcome).await?);
            self.record(scene, &mut found, outcome).await.map(|()| is_closed)
        };
        // What was found is kept, even if the page then breaks.
        let is_closed = closing.await.unwrap_or_else(|error| {
            self.plan.miss(&job.widget, Obstacle::Failed(reason(&error)));
            false
        });
        if is_new || found.has_findings() {
            match job.widget.kind {
                Kind::Wrong => found.drop_same_place(self.response, &job.widget.selector),
                Kind::Button if change.is_redrawn() => found.drop_redrawn(self.response),
                _ => {}
            }
            let state = self.state_of(job, effect);
            found.reaction = reaction;
            found.merge_into(self.response, Some(&state), &mut self.album, surveyor.policy.max_findings);
            self.response.states.push(state);
        } else if let Some(reaction) = reaction {
            self.note_for_audit(Subject::TopReactions, Item { rect: None, ..reaction });
        }
        Ok(is_closed)
    }

    /// Two buttons may open one dialog.
    fn is_new(&mut self, job: &Job, Effect { change, .. }: &Effect) -> bool {
        let is_layer = change.floats && !change.is_restyled && !change.markup.is_empty() && !job.widget.is_form();
        !is_layer || self.scanned.insert(short_digest(&format!("{} {}", self.start.is_phone(), change.markup)))
    }

    pub(super) async fn record(&self, scene: &Scene<'_>, found: &mut Found, outcome: Outcome) -> Result<()> {
        let (surveyor, mut response): (_, AnalyzeResponse) = (self.surveyor, self.surveyor.blank_response());
        let mut context = surveyor.context(scene, &mut response, Extent::State);
        context.rules = surveyor.choice.of_stage(Stage::Explore);
        Purpose::Rules(Stage::Explore, "exploring").record(&mut context, outcome);
        surveyor.placer(scene, Extent::State).place_new(&mut response, self.end.max(Instant::now())).await?;
        found.add(scene, self.response, response).await
    }

    async fn plan_inside(&mut self, job: &Job, hand: &Hand<'_>, effect: &Effect) -> Result<()> {
        if effect.change.markup.is_empty() || job.widget.is_form() || job.widget.kind == Kind::Keys {
            return Ok(());
        }
        let is_deepest = job.parent.is_some();
        let is_redrawn = job.widget.kind == Kind::Button && effect.change.is_redrawn();
        let listed =
            widget::list(hand.frame(), true, is_deepest || is_redrawn || self.depth == Depth::Declared).await?;
        if is_deepest {
            let closed = listed.widgets.iter().filter(|widget| widget.is_opener());
            closed.for_each(|widget| self.plan.miss(widget, Obstacle::TooDeep));
        } else {
            self.add_jobs(listed, Some((job.widget.clone(), effect.gesture)));
        }
        Ok(())
    }

    fn state_of(&self, job: &Job, effect: &Effect) -> State {
        let ((mut names, mut before), locale) = (self.origin.clone(), self.locale());
        if let Some((widget, gesture)) = &job.parent {
            names.push(widget.state_name(*gesture, true, locale));
            before.extend(widget.steps(*gesture));
        }
        let has_opened = job.widget.is_opener() || effect.change.modal.is_some() || effect.change.closes_on_tab;
        names.push(job.widget.state_name(effect.gesture, has_opened, locale));
        before.extend(job.widget.steps(effect.gesture));
        // Whoever replays the steps does send it.
        names.extend(
            effect.tried_to_write.then(|| locale.pick("sa requête retenue", "its request held back").to_owned()),
        );
        let mut purpose = job.purpose();
        self.surveyor.redactor.text(&mut purpose);
        // A theme shows the page's own content, wherever its switch lies.
        let is_site_wide = !effect.change.is_restyled && job.widgets().next().is_some_and(|outer| outer.is_site_wide);
        let reach = if is_site_wide { State::SITE_WIDE } else { "" };
        State { name: names.join(", "), before, id: Some(format!("{reach}{}", short_digest(&purpose))) }
    }
}
