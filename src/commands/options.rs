//! The flags that `analyze` and `scan` share. They outrank `--args`.

use std::{ffi::OsString, path::PathBuf};

use a11yfarm_proto::{
    Action, AnalyzeRequest, Conditions, Impact, SelectorPath, Step, Viewport, conditions,
    json::{PREFERENCE_WORDS, from_arguments},
    options::{Flag, OPTIONS, ScanOption, Takes},
};
use anyhow::Result;
use clap::{Arg, ArgAction, ArgMatches, Command};
use heck::ToKebabCase;
use serde_json::Value;

use super::input;

#[derive(clap::Args)]
pub struct Options {
    /// The arguments of the MCP tool `analyze`, as JSON; - reads standard input. ${NAME} stands for an environment variable
    #[arg(long, value_name = "FILE")]
    args: Option<PathBuf>,
    /// Exit with 1 for findings of this impact or worse. Those that need review never count
    #[arg(long, default_value = "any", ignore_case = true, value_name = "IMPACT",
        value_parser = ["any", "minor", "moderate", "serious", "critical", "none"])]
    fail_on: String,
    #[command(flatten)]
    declared: Declared,
    /// Such as 375x812; a scan takes several [default: 1000x1080]
    #[arg(long, value_name = "WIDTH[xHEIGHT]", value_delimiter = ',')]
    pub viewport: Vec<Viewport>,
    /// Leave this part out; may be repeated
    #[arg(long, value_name = "CSS")]
    exclude: Vec<String>,
    /// Wait until this is visible, after any other steps
    #[arg(long, value_name = "CSS")]
    wait_for: Option<String>,
}

impl Options {
    /// Its `url` is empty unless `--args` gives one. With it come the combinations of the conditions that have several values.
    pub fn request(&self) -> Result<(AnalyzeRequest, Vec<Conditions>)> {
        let mut arguments = input::unread_arguments(self.args.as_deref())?;
        arguments.extend(self.declared.0.iter().map(|(option, value)| (option.name.to_owned(), value.clone())));
        let conditions = conditions::take_lists(&mut arguments)?;
        let mut request: AnalyzeRequest = from_arguments(arguments.into())?;
        if let [Viewport { width, height }] = self.viewport[..] {
            (request.viewport_width, request.viewport_height) = (Some(width), height);
        }
        request.exclude.extend(self.exclude.iter().map(|css| SelectorPath { segments: vec![css.clone()] }));
        let wait =
            |css: &String| Step { action: Action::WaitFor.to_string(), selector: vec![css.clone()], ..Step::default() };
        request.before.extend(self.wait_for.iter().map(wait));
        Ok((request, conditions))
    }

    /// The mildest impact that fails the run, if any does.
    pub fn threshold(&self) -> Option<Impact> {
        self.fail_on.to_lowercase().replace("any", "minor").parse().ok()
    }
}

/// The declared options whose flags were given, with their values.
struct Declared(Vec<(&'static ScanOption, Value)>);

fn flags() -> impl Iterator<Item = (&'static ScanOption, &'static Flag)> {
    OPTIONS.iter().filter_map(|option| Some((option, option.flag.as_ref()?)))
}

/// Reads `--reduced-motion reduce` as `--reduced-motion=reduce`, which would otherwise scan a host named reduce.
pub fn join_preferences(line: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let is_flag = |given: &OsString| {
        let is_it = |option: &ScanOption| *given == *format!("--{}", option.name.to_kebab_case());
        flags().any(|(option, flag)| matches!(flag.takes, Takes::Preference) && is_it(option))
    };
    let is_word = |given: &str| PREFERENCE_WORDS.iter().any(|(word, _)| word.eq_ignore_ascii_case(given));
    let mut joined: Vec<OsString> = Vec::new();
    for given in line {
        match (joined.last_mut(), given.to_str()) {
            (Some(last), Some(words)) if words.split(',').all(is_word) && is_flag(last) => {
                last.push(format!("={words}"))
            }
            _ => joined.push(given),
        }
    }
    joined
}

impl clap::Args for Declared {
    fn augment_args(command: Command) -> Command {
        command.args(flags().map(|(option, flag)| {
            // clap keeps names for as long as the process lives.
            let argument = Arg::new(option.name).long(&*option.name.to_kebab_case().leak()).help(flag.help);
            match flag.takes {
                Takes::Nothing => argument.action(ArgAction::SetTrue),
                Takes::One(value) => argument.value_name(value),
                Takes::Several(value) => argument.value_name(value).action(ArgAction::Append),
                Takes::List(value) => argument.value_name(value).action(ArgAction::Append).value_delimiter(','),
                // Without the sign, a URL that follows the flag would be taken for its value.
                Takes::Preference => argument
                    .value_name("true|false")
                    .num_args(0..=1)
                    .require_equals(true)
                    .default_missing_value("true")
                    .action(ArgAction::Append)
                    .value_delimiter(','),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Declared {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = flags().filter_map(|(option, flag)| {
            let value = match flag.takes {
                Takes::Nothing => matches.get_flag(option.name).then_some(Value::Bool(true))?,
                Takes::One(_) => matches.get_one::<String>(option.name)?.as_str().into(),
                Takes::Several(_) | Takes::List(_) | Takes::Preference => {
                    matches.get_many::<String>(option.name)?.cloned().collect()
                }
            };
            Some((option, value))
        });
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|declared| *self = declared)
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, FromArgMatches};

    use super::*;

    #[test]
    fn each_flag_sets_its_option() {
        for (option, flag) in flags() {
            let value = if matches!(flag.takes, Takes::Nothing | Takes::Preference) { "" } else { "=x" };
            let line = ["scan".to_owned(), format!("--{}{value}", option.name.to_kebab_case())];
            let matches = Options::augment_args(Command::new("scan")).try_get_matches_from(line).unwrap();
            let (request, _) = Options::from_arg_matches(&matches).unwrap().request().unwrap();
            let set: Vec<_> = OPTIONS.iter().filter(|other| other.get(&request).is_some()).map(|it| it.name).collect();
            assert_eq!(set, [option.name]);
        }
    }

    #[test]
    fn a_preference_takes_the_word_that_follows_it_and_never_an_address() {
        let joined = |line: &str| join_preferences(line.split(' ').map(Into::into)).join(" ".as_ref());
        assert_eq!(joined("scan --reduced-motion false,reduce a.test"), "scan --reduced-motion=false,reduce a.test");
        assert_eq!(joined("scan --forced-colors a.test --fail-on none"), "scan --forced-colors a.test --fail-on none");
    }

    #[test]
    fn the_manual_names_each_option() {
        let manual = [include_str!("../../docs/analyze.md"), include_str!("../../docs/advanced.md")].concat();
        for option in OPTIONS {
            assert!(manual.contains(&format!("`{}`", option.name)), "{}", option.name);
        }
    }
}
