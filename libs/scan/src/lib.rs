//! One page in, findings out: cookies, navigation, steps, screenshot, axe-core, our own rules and the guided
//! tests, each under its own time limit. It knows nothing of queues.

mod act;
mod album;
mod arrive;
mod attached;
mod axe;
mod cache;
mod choice;
mod explore;
mod finding;
mod issues;
mod landing;
mod linked;
mod login;
mod place;
mod reading;
mod redact;
mod rehearsal;
mod result;
mod rule_list;
mod scanner;
mod scene;
mod sketch;
mod stages;
mod story;
mod survey;
mod visit;

pub use arrive::prepare;
pub use axe::AXE_CORE_VERSION;
pub use cache::Cache;
pub use landing::{Canonical, Landing, Link};
pub use login::log_in;
pub use redact::Redactor;
pub use rehearsal::rehearse;
pub use rule_list::{ListedRule, list_rules};
pub use scanner::{Admit, Crew, Scanner, Within};
pub use stages::ModelClient;
