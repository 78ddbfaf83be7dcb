//! The compliance rate, as Ara computes it.

use std::collections::BTreeMap;

use crate::{AuditType, CriterionId, Status};

/// The rate from 0 to 100, and 0 when nothing is applicable.
pub fn percent(compliant: usize, applicable: usize) -> u8 {
    exact(compliant, applicable).round() as u8
}

/// The rate before rounding. Ara divides first, in floating point, so 23 of 40 falls just short of 57.5.
pub fn exact(compliant: usize, applicable: usize) -> f64 {
    if applicable == 0 { 0.0 } else { compliant as f64 / applicable as f64 * 100.0 }
}

/// A result that Ara has stored, as opposed to the `NOT_TESTED` fillers it adds when listing.
#[derive(Clone, Copy, Debug)]
pub struct Stored {
    pub criterion: CriterionId,
    pub status: Status,
    pub is_transverse: bool,
}

/// Criteria counted as in Ara's report. One that is compliant here and untested there is applicable and no more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub applicable: usize,
    pub compliant: usize,
    pub not_compliant: usize,
    pub not_applicable: usize,
}

impl Tally {
    pub fn of(audit_type: AuditType, results: impl IntoIterator<Item = Stored>) -> Self {
        let mut by_criterion = BTreeMap::<_, Vec<_>>::new();
        for result in results.into_iter().filter(|result| audit_type.includes(result.criterion)) {
            let statuses = by_criterion.entry(result.criterion).or_default();
            if !(result.is_transverse && result.status == Status::NotTested) {
                statuses.push(result.status);
            }
        }
        let mut tally = Self::default();
        for statuses in by_criterion.into_values() {
            tally.applicable += usize::from(statuses.iter().any(|status| status.is_verdict()));
            match Status::overall(statuses) {
                Some(Status::Compliant) => tally.compliant += 1,
                Some(Status::NotCompliant) => tally.not_compliant += 1,
                Some(Status::NotApplicable) | None => tally.not_applicable += 1,
                Some(Status::NotTested) => {}
            }
        }
        tally
    }

    pub fn rate(&self) -> u8 {
        percent(self.compliant, self.applicable)
    }
}
