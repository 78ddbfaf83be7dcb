//! `remediate`: how to mend each of a few findings. One that cannot be mended spoils no other.

use std::collections::HashSet;

use a11yfarm_proto::{
    FixError, Locale, Mended, RemediateRequest, RemediateResponse, Result, contract::MAX_ISSUES_TO_MEND,
};

use crate::validate::{at_most, ensure};

pub fn remediate(request: RemediateRequest) -> Result<RemediateResponse> {
    ensure(!request.issues.is_empty(), "issues", format!("takes 1 to {MAX_ISSUES_TO_MEND} findings"))?;
    at_most("issues", request.issues.len(), MAX_ISSUES_TO_MEND, "findings")?;
    let (language, mut ids) = (Locale::or_english(request.locale.as_deref()), HashSet::new());
    let mended = request.issues.into_iter().enumerate().map(|(index, issue)| {
        ensure(
            ids.insert(issue.id.clone()),
            &format!("issues[{index}].id"),
            format!("{:.64} is used twice; give each finding its own id", issue.id),
        )?;
        Ok(match a11yfarm_rules::remediate(&issue.rule, &issue.element_html, &issue.remediation, language) {
            Ok(fix) => Mended { id: issue.id, status: "ok".into(), remediation: Some(fix), error: None },
            Err(error) => {
                let error = Some(FixError { code: error.code().into(), message: error.to_string() });
                Mended { id: issue.id, status: "error".into(), remediation: None, error }
            }
        })
    });
    Ok(RemediateResponse { data: mended.collect::<Result<_>>()? })
}
