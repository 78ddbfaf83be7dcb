//! The second call of a two-call selection. A worker left the first call's request and candidates in the store.

use a11yfarm_farm::{Farm, decode};
use a11yfarm_proto::{AnalyzeRequest, Failure, FailureCode, GuidedElement, Result, Selection};

use crate::validate::{self, ensure};

/// Closes the selection, and gives the request that reaches its page again, with the elements to test.
pub async fn resume(
    farm: &Farm,
    organisation: &str,
    call: &AnalyzeRequest,
) -> Result<(AnalyzeRequest, Vec<GuidedElement>)> {
    let expired = || {
        let advice = "This selection is unknown, was resumed already, or waited over 5 minutes. Call again with interactive: true.";
        FailureCode::SessionExpired.because(advice).in_field("sessionID")
    };
    validate::selection("sessionID", call)?;
    let mut note = farm.note(organisation, &format!("selection:{}", call.session_id()));
    let Selection { request, candidates, .. } =
        decode(&note.read().await?.ok_or_else(expired)?, |it: &Selection| it.format_version)?;
    ensure(!call.selected_ids.is_empty(), "selectedIDs", "must list at least one candidate's vnodeId")?;

    let mut unknown_ids = call.selected_ids.clone();
    unknown_ids.retain(|id| candidates.iter().all(|candidate| candidate.vnode_id != *id));
    if !unknown_ids.is_empty() {
        let failure =
            FailureCode::InvalidSelection.because("Some selectedIDs were never offered. The selection is still open.");
        return Err(Failure { unknown_ids, ..failure.in_field("selectedIDs") });
    }
    if !note.erase().await? {
        return Err(expired());
    }
    // One that no other resembles can be found again by its name, should its selector have changed.
    let chosen = candidates.iter().filter(|candidate| call.selected_ids.contains(&candidate.vnode_id)).map(|one| {
        let alike = candidates
            .iter()
            .filter(|other| (&other.tag_name, &other.accessible_name) == (&one.tag_name, &one.accessible_name));
        GuidedElement { component: if alike.count() == 1 { 0 } else { one.component }, ..one.clone() }
    });
    Ok((AnalyzeRequest { interactive: None, advanced_rules: None, ..request.unwrap_or_default() }, chosen.collect()))
}
