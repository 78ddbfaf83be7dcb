//! The pages that a run on an existing audit scans. Ara holds only their addresses; the record holds their steps.

use a11yfarm_ara::{Audit, Error, Result};
use a11yfarm_proto::{AnalyzeRequest, FailureCode, Page, PreAuditRequest, Route, Step};
use a11yfarm_site::secret::masked;

use super::{
    Record,
    sample::{address, pair, public_address, same_address},
};
use crate::{Unscanned, words};

#[derive(Debug, Default)]
pub struct Retest {
    pub pages: Vec<Page>,
    /// Those that cannot be brought to the state that was audited.
    pub skipped: Vec<Unscanned>,
}

/// Why a page is not scanned: a code, and a message with the way out.
type Obstacle = (String, String);

impl Retest {
    /// Of the pages that the request lists or, with none, those of the audit.
    pub fn of(request: &PreAuditRequest, audit: &Audit, record: &Record) -> Result<Self> {
        let mut retest = Self::default();
        let paired = pair(request.pages.iter().map(|page| (page.name.as_str(), page.url.as_str())), &audit.pages);
        for (page, in_ara) in request.pages.iter().zip(paired) {
            let route = in_ara.and_then(|in_ara| record.route(in_ara.id));
            retest.add(page, route.map_or(Ok(page.clone()), |route| replay(page, route, request)));
        }
        if !request.pages.is_empty() {
            return Ok(retest);
        }
        if audit.pages.is_empty() {
            return Err(Error::invalid("This Ara audit has no pages. Add some in its settings, then run again."));
        }
        for (index, in_ara) in audit.pages.iter().enumerate() {
            let url = address(&in_ara.url).map(String::from);
            let page =
                Page { name: in_ara.name.clone(), url: url.clone().unwrap_or(in_ara.url.clone()), ..Page::default() };
            let twin = audit.pages[..index].iter().find(|earlier| same_address(&earlier.url, &in_ara.url));
            let invalid = |message: String| Err(("invalid_url".to_owned(), message));
            let reached = match (url, record.route(in_ara.id), twin) {
                (None, ..) => invalid(
                    "Its address in Ara is not an http or https URL. Correct it in the audit's settings.".into(),
                ),
                (_, Some(route), _) => replay(&Page { logged_in: route.logged_in, ..page.clone() }, route, request),
                // Loading the address again would give it the verdicts of another state, such as a form's first step.
                (_, None, Some(twin)) => invalid(format!(
                    "It has the same address as {:?}. List it under its name, with the `before` steps that lead to it.",
                    twin.name
                )),
                (_, None, None) => Ok(page.clone()),
            };
            retest.add(&page, reached);
        }
        Ok(retest)
    }

    fn add(&mut self, page: &Page, reached: Result<Page, Obstacle>) {
        match reached {
            Ok(page) => self.pages.push(page),
            Err((code, message)) => {
                let url = public_address(&page.url);
                self.skipped.push(Unscanned { name: page.name.clone(), url, code, message });
            }
        }
    }
}

/// The page with its recorded steps, unless it brings steps of its own.
fn replay(page: &Page, route: &Route, request: &PreAuditRequest) -> Result<Page, Obstacle> {
    let options = request.options.clone().unwrap_or_default();
    let has_login = request.login.is_some() || request.storage_state.is_some();
    let given = options.for_page(page).route(page, has_login, masked);
    let is_declared_public = page.logged_in == Some(false) && route.logged_in != Some(false);
    let lacking = words::list(route.access.iter().filter(|means| !given.access.contains(means)));
    if !lacking.is_empty() && !is_declared_public {
        let message = format!(
            "It was audited with what this run lacks: {lacking}. Give that again (--login, --storage-state or --args), \
             or list the page with `loggedIn: false` if it is public now."
        );
        return Err((FailureCode::LoginRequired.name(), message));
    }
    if route.has_secret_address && !given.has_secret_address && !is_declared_public {
        let message =
            "It was audited at an address that holds a secret, which Ara does not have. List it with that address.";
        return Err((FailureCode::LoginRequired.name(), message.into()));
    }
    // None is the middle way: declared widgets alone.
    let depth = |explore: Option<bool>| explore.map_or(1, |is_whole| 2 * u8::from(is_whole));
    if depth(given.explore) < depth(route.explore) {
        let way_out = if route.explore() { "Give --explore again" } else { "Leave out --no-explore" };
        let message = format!("It was audited in states that this run would not reach. {way_out}.");
        return Err((FailureCode::InvalidArgument.name(), message));
    }
    if !page.before.is_empty() {
        return Ok(page.clone());
    }
    let before = own_steps(route, &options);
    if before.iter().any(Step::is_fill) {
        let message =
            "It was audited after a fill step, whose value is never recorded. List it again with its `before` steps.";
        return Err((FailureCode::StepFailed.name(), message.into()));
    }
    if route.has_secret_address && before.iter().any(|step| step.url.is_some()) {
        let message = "It was audited after a navigate step whose address may hold a secret, which is never recorded. \
                       List it again with its `before` steps.";
        return Err((FailureCode::StepFailed.name(), message.into()));
    }
    let selector = if page.selector.is_empty() { &route.selector } else { &page.selector };
    let logged_in = page.logged_in.or(route.logged_in);
    Ok(Page { before: before.to_vec(), selector: selector.clone(), logged_in, ..page.clone() })
}

/// A route ends with the steps that all pages had. If this run has them too, they are not to be taken twice.
fn own_steps<'a>(route: &'a Route, options: &AnalyzeRequest) -> &'a [Step] {
    let (own, last) = route.before.split_at(route.before.len().saturating_sub(options.before.len()));
    let is_same = |(then, now): (&Step, &Step)| {
        then.action.eq_ignore_ascii_case(&now.action)
            && then.selector == now.selector
            && then.url() == masked(now.url())
    };
    if last.len() == options.before.len() && last.iter().zip(&options.before).all(is_same) {
        own
    } else {
        &route.before
    }
}
