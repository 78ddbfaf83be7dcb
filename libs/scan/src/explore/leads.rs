//! What a crawl takes from a state: the links that appeared, and the route that a control showed. It opens those with
//! nothing held back, so any that may be the second half of an action is only listed.

use std::collections::HashSet;

use a11yfarm_browser::{Page, Result};
use a11yfarm_site::crawl::Guard;

use super::{hand::Effect, plan::Job};
use crate::{
    act::Control,
    landing::{self, Link},
};

pub async fn add(page: &Page, job: &Job, effect: &Effect, is_in_question: bool, links: &mut Vec<Link>) -> Result<()> {
    let change = &effect.change;
    let has_written = effect.tried_to_write || effect.wrote_elsewhere;
    let may_act = is_in_question || job.control() == Control::Harmful || job.widget.is_form();
    if change.has_links && change.route.is_none() {
        let known: HashSet<_> = links.iter().map(|link| link.url.clone()).collect();
        let guard = (may_act || change.is_question).then_some(Guard::Script);
        let new = landing::links(page, &[]).await?.into_iter().filter(|link| !known.contains(&link.url));
        links.extend(new.map(|link| Link { guard: link.guard.or(guard), ..link }));
    }
    for (url, may_act) in [(&change.route, may_act || has_written), (&change.destination, true)] {
        links.extend(url.clone().map(|url| Link {
            url,
            names: vec![job.widget.label.clone()],
            guard: may_act.then_some(Guard::Script),
            download: false,
            rel: String::new(),
        }));
    }
    Ok(())
}
