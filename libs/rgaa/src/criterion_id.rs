use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

const CRITERIA_PER_TOPIC: [u8; 13] = [9, 2, 3, 13, 8, 2, 5, 10, 4, 14, 13, 11, 12];

/// One of the 106 criteria, written `10.7`. No other value can be built. 4.9 sorts before 4.10.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct CriterionId {
    topic: u8,
    number: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnknownCriterion {
    #[error("{0:?} is not a criterion id: write it as in \"10.7\"")]
    Malformed(String),
    #[error("topic {0} does not exist: the RGAA's topics go from 1 to 13")]
    Topic(u64),
    #[error("criterion {topic}.{number} does not exist. The criteria of topic {topic} are: {}", ids_of(*.topic))]
    Number { topic: u8, number: u64 },
}

fn ids_of(topic: u8) -> String {
    let ids = CriterionId::all().filter(|id| id.topic == topic).map(String::from);
    ids.collect::<Vec<_>>().join(", ")
}

impl CriterionId {
    pub fn new(topic: u64, number: u64) -> Result<Self, UnknownCriterion> {
        if !(1..=CRITERIA_PER_TOPIC.len() as u64).contains(&topic) {
            return Err(UnknownCriterion::Topic(topic));
        }
        let topic = topic as u8;
        if !(1..=u64::from(CRITERIA_PER_TOPIC[usize::from(topic) - 1])).contains(&number) {
            return Err(UnknownCriterion::Number { topic, number });
        }
        Ok(Self { topic, number: number as u8 })
    }

    /// Every criterion, in numeric order.
    pub fn all() -> impl Iterator<Item = Self> {
        (1..).zip(CRITERIA_PER_TOPIC).flat_map(|(topic, count)| (1..=count).map(move |number| Self { topic, number }))
    }

    pub const fn topic(self) -> u8 {
        self.topic
    }

    /// The number within the topic, which Ara calls `criterium`.
    pub const fn number(self) -> u8 {
        self.number
    }
}

impl fmt::Display for CriterionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{}", self.topic, self.number))
    }
}

impl fmt::Debug for CriterionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for CriterionId {
    type Err = UnknownCriterion;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().split_once('.').map(|(topic, number)| (topic.parse(), number.parse())) {
            Some((Ok(topic), Ok(number))) => Self::new(topic, number),
            _ => Err(UnknownCriterion::Malformed(text.to_owned())),
        }
    }
}

impl TryFrom<String> for CriterionId {
    type Error = UnknownCriterion;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<CriterionId> for String {
    fn from(id: CriterionId) -> Self {
        id.to_string()
    }
}
