//! From what was observed on a sample of pages to the audit of each.

use crate::{AuditType, CriterionId, Evidence, Text};

use crate::judge::{
    Observation, PageAudit,
    criterion::{Page, verdict},
    derived, sample,
    sets::{Set, Sets},
    source,
};

/// Takes the whole sample at once, as navigation must be consistent across it.
pub fn judge(pages: &[Observation], audit_type: AuditType) -> Vec<PageAudit> {
    let mut sets: Vec<_> = pages.iter().map(measure).collect();
    sample::add(&mut sets, pages);
    pages.iter().zip(sets).map(|(page, sets)| audit(page, sets, audit_type)).collect()
}

fn measure(page: &Observation) -> Sets {
    let mut sets = Sets::of(page);
    if sets.frames > 0 {
        let served = page.served.clone().or_else(|| page.source.as_deref().map(source::read_served));
        source::add(&mut sets, served.unwrap_or_default());
        derived::add(&mut sets, page);
    }
    sets
}

fn audit(observed: &Observation, mut sets: Sets, audit_type: AuditType) -> PageAudit {
    let gaps = gaps(observed, &sets);
    sets.insert("gaps", Set::counted(gaps.len()));
    sets.insert("unsettled", Set::counted(usize::from(!observed.settled)));
    // Judgement is never among them: nobody has read the page.
    let gathered = [
        (Evidence::Keyboard, observed.keyboard.is_some()),
        (Evidence::Rendering, sets.frames > 0),
        (Evidence::AssistiveTechnology, sets.is_filled("accessibility-tree")),
    ];
    let gathered: Vec<_> = gathered.into_iter().filter_map(|(kind, is_gathered)| is_gathered.then_some(kind)).collect();
    let page = Page { sets: &sets, gaps: &gaps, gathered: &gathered };
    let criteria = CriterionId::all().filter(|id| audit_type.includes(*id)).map(|id| verdict(id, &page)).collect();
    PageAudit {
        url: observed.url.clone(),
        name: observed.name.clone(),
        title: observed.title.clone(),
        logged_in: observed.logged_in,
        gaps,
        criteria,
    }
}

fn gaps(page: &Observation, sets: &Sets) -> Vec<Text> {
    if sets.frames == 0 {
        return vec![Text::new(
            "Le document n’est pas une page HTML, ou n’a pas pu être examiné.",
            "The document is not an HTML page, or could not be examined.",
        )];
    }
    let frames_missed = sets.get("live-frames").is_none_or(|inner| inner.count >= sets.frames);
    let possible = [
        (
            page.redirected,
            "L’adresse mène à une autre page : pour évaluer celle-ci, indiquez sa propre adresse.",
            "The address leads to another page: to audit that one, give its own address.",
        ),
        (!page.settled, "La page changeait encore pendant l’analyse.", "The page was still changing during the scan."),
        (
            page.narrowed,
            "Une partie de la page a été exclue de l’analyse.",
            "Part of the page was left out of the scan.",
        ),
        (
            frames_missed || !page.unscanned_frames.is_empty(),
            "Un cadre n’a pas pu être analysé.",
            "A frame could not be scanned.",
        ),
        (
            !sets.is_empty("closed-shadow-roots"),
            "Un composant cache son contenu dans un shadow DOM fermé.",
            "A component hides its content in a closed shadow root.",
        ),
        (
            !sets.is_empty("plugins"),
            "Le contenu d’un objet embarqué n’a pas pu être examiné.",
            "The content of an embedded object could not be examined.",
        ),
    ];
    possible.into_iter().filter(|(applies, ..)| *applies).map(|(_, fr, en)| Text::new(fr, en)).collect()
}
