//! The three reference tools. Their French field names are those that existing scripts read.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{AuditType, Criterion, CriterionId, Evidence, Locale, Official, UnknownCriterion, Whole};
use crate::{catalogue, credit};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetAuditMethod {
    /// FULL (106 criteria), FAST (25) or COMPLEMENTARY (50: those of FAST and 25 more).
    pub audit_type: AuditType,
    /// The language of the answer: fr (default) or en.
    pub locale: Option<Locale>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListCriteria {
    /// Only the criteria of this type of audit.
    pub audit_type: Option<AuditType>,
    /// Only the criteria of this topic.
    #[schemars(range(min = 1, max = 13))]
    pub topic: Option<Whole>,
    /// The language of the answer: fr (default) or en.
    pub locale: Option<Locale>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetCriterion {
    /// The topic: 10 for criterion 10.7.
    #[schemars(range(min = 1, max = 13))]
    pub topic: Whole,
    /// The number within the topic: 7 for criterion 10.7.
    #[schemars(range(min = 1))]
    pub criterium: Whole,
    /// The language of the answer: fr (default) or en.
    pub locale: Option<Locale>,
}

pub fn get_audit_method(args: &GetAuditMethod) -> Value {
    let locale = args.locale.unwrap_or_default();
    let ids = args.audit_type.criteria();
    let those = |keep: &dyn Fn(&[Evidence]) -> bool| -> Vec<_> {
        ids.iter().filter(|id| keep(&id.criterion().evidence)).collect()
    };
    let source_only = those(&|needs| needs.is_empty());
    let mut demanding = Map::new();
    for kind in Evidence::ALL {
        let ids = those(&|needs| needs.contains(&kind));
        if !ids.is_empty() {
            let group = json!({ "nombre": ids.len(), "criteres": ids, "commentFaire": kind.advice(locale) });
            demanding.insert(kind.to_string(), group);
        }
    }
    json!({
        "rgaaVersion": catalogue().edition.version,
        "auditType": args.audit_type,
        "criteres": ids.len(),
        "sourceSuffit": { "nombre": source_only.len(), "criteres": source_only },
        "exigentDavantage": demanding,
        "avertissement": disclaimer(locale),
        "text": { "source": "built-in", "locale": locale, "credit": credit(locale) },
    })
}

pub fn list_rgaa_criteria(args: &ListCriteria, official: Option<&Official>) -> Result<Value, UnknownCriterion> {
    let wording = Wording { locale: args.locale.unwrap_or_default(), official };
    let only_topic = args.topic.map(|topic| CriterionId::new(topic.0, 1)).transpose()?.map(CriterionId::topic);
    let (mut topics, mut count) = (Vec::new(), 0);
    for topic in catalogue().topics.iter().filter(|topic| only_topic.is_none_or(|only| only == topic.number)) {
        let criteria: Vec<_> = (topic.criteria.iter())
            .filter(|criterion| args.audit_type.is_none_or(|audit_type| audit_type.includes(criterion.id)))
            .map(|criterion| json!({ "id": criterion.id, "title": wording.title(criterion) }))
            .collect();
        count += criteria.len();
        if !criteria.is_empty() {
            topics.push(json!({ "topic": topic.number, "name": topic.name.get(wording.locale), "criteria": criteria }));
        }
    }
    Ok(json!({
        "rgaaVersion": catalogue().edition.version,
        "filter": {
            "auditType": args.audit_type.map_or("none", AuditType::as_str),
            "topic": only_topic.map_or(json!("none"), Value::from),
        },
        "criteriaCount": count,
        "topics": topics,
        "text": wording.describe(),
    }))
}

pub fn get_rgaa_criterion(args: &GetCriterion, official: Option<&Official>) -> Result<Value, UnknownCriterion> {
    let locale = args.locale.unwrap_or_default();
    let wording = Wording { locale, official };
    let id = CriterionId::new(args.topic.0, args.criterium.0)?;
    let criterion = id.criterion();
    let published = official.and_then(|official| official.criterion(id));
    let tests = criterion.tests.iter().enumerate().map(|(index, test)| {
        let mut entry = json!({ "number": test.number(), "statements": [test.text.get(locale)] });
        if let Some(published) = published.and_then(|published| published.tests.get(index)) {
            entry[locale.pick("statements", "officialStatements")] = json!(published.statements);
            entry["procedure"] = json!(published.procedure);
        }
        entry
    });
    let advice =
        criterion.evidence.iter().map(|kind| format!("{kind}{} {}", locale.pick(" :", ":"), kind.advice(locale)));
    let mut answer = json!({
        "rgaaVersion": catalogue().edition.version,
        "id": id,
        "topic": { "number": id.topic(), "name": catalogue().topic_of(id).name.get(locale) },
        "title": wording.title(criterion),
        "inFastAudit": AuditType::Fast.includes(id),
        "inComplementaryAudit": AuditType::Complementary.includes(id),
        "wcag": criterion.wcag,
        "level": criterion.level,
        "verification": {
            "sourceSuffit": criterion.evidence.is_empty(),
            "besoins": criterion.evidence,
            "commentVerifier": advice.collect::<Vec<_>>(),
            "avertissement": disclaimer(locale),
        },
        "tests": tests.collect::<Vec<_>>(),
    });
    if let Some(reason) = &criterion.evidence_reason {
        answer["verification"]["raison"] = json!(reason.get(locale));
    }
    if let Some(published) = published {
        answer["particularCases"] = json!(published.particular_cases);
        answer["technicalNotes"] = json!(published.technical_notes);
    }
    answer["text"] = wording.describe();
    Ok(answer)
}

/// Which words an answer uses: the official ones where they are installed and French is asked for.
struct Wording<'a> {
    locale: Locale,
    official: Option<&'a Official>,
}

impl<'a> Wording<'a> {
    fn title(&self, criterion: &'a Criterion) -> &'a str {
        match (self.locale, self.official.and_then(|official| official.criterion(criterion.id))) {
            (Locale::Fr, Some(published)) => &published.title,
            _ => criterion.title.get(self.locale),
        }
    }

    fn describe(&self) -> Value {
        let (source, notice) = match (self.locale, self.official) {
            (Locale::Fr, Some(_)) => ("official", "Texte officiel du RGAA 4.1.2."),
            (Locale::Fr, None) => (
                "built-in",
                "Formulations propres à a11yfarm. Seul le texte officiel fait foi ; `a11yfarm setup` l’installe.",
            ),
            (Locale::En, Some(_)) => (
                "built-in",
                "Titles and statements are a11yfarm's own summaries. Any text in French is official, and authoritative.",
            ),
            (Locale::En, None) => (
                "built-in",
                "a11yfarm's own wording. Only the official French text is authoritative; `a11yfarm setup` installs it.",
            ),
        };
        json!({ "source": source, "locale": self.locale, "notice": notice, "credit": credit(self.locale) })
    }
}

fn disclaimer(locale: Locale) -> &'static str {
    locale.pick(
        "Ce classement, établi par un modèle, est une aide d’a11yfarm et ne fait pas partie du RGAA. C’est un minimum : \
         l’auditeur reste responsable de chaque verdict.",
        "This model-labelled classification is a11yfarm's guidance, not part of the RGAA. It is a minimum: the auditor \
         remains responsible for each verdict.",
    )
}
