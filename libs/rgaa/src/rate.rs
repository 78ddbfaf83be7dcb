//! The compliance rate, as Ara computes it.

use std::collections::BTreeMap;

use crate::{CriterionId, Status};

/// The rate from 0 to 100, and 0 when nothing is applicable.
pub fn percent(compliant: usize, applicable: usize) -> u8 {
    exact(compliant, applicable).round() as u8
}

/// The rate before rounding. Ara divides first, in floating point, so 23 of 40 falls just short of 57.5.
pub fn exact(compliant: usize, applicable: usize) -> f64 {
    if applicable == 0 { 0.0 } else { compliant as f64 / applicable as f64 * 100.0 }
}

/// Over the results of all pages. A criterion that is compliant here and untested there is applicable and no more.
pub fn of(results: impl IntoIterator<Item = (CriterionId, Status)>) -> u8 {
    let mut by_criterion = BTreeMap::<_, Vec<_>>::new();
    for (criterion, status) in results {
        by_criterion.entry(criterion).or_default().push(status);
    }
    let (mut compliant, mut applicable) = (0, 0);
    for statuses in by_criterion.into_values() {
        applicable += usize::from(statuses.iter().any(|status| status.is_verdict()));
        compliant += usize::from(Status::overall(statuses) == Some(Status::Compliant));
    }
    percent(compliant, applicable)
}
