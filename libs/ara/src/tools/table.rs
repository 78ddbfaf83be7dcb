use std::sync::LazyLock;

use a11yfarm_rgaa::reference::{self, GetAuditMethod, GetCriterion, ListCriteria};
use schemars::JsonSchema;
use serde_json::{Map, Value};

use super::{Context, audits, compare, parse_arguments as parse, reads, results, schema, sheet};
use crate::{Error, Result};

/// For the MCP server's instructions.
pub const INSTRUCTIONS: &str = "\
RGAA audits are kept in Ara, DINUM's service; a11yfarm is not affiliated with DINUM. No tool takes credentials: never \
ask for a password. To sign in, the user runs `a11yfarm login` in a terminal.

Before acting, tell the user what applies and get their agreement:
- The report and its notes are readable by anyone with the link from the audit's creation. Put no secret in them.
- Publishing cannot be undone. update_statement publishes the accessibility statement at once.
- delete_audit leaves the report and the statement on the web.
- Only a complete FULL audit can support an accessibility statement.
- Publishing about another party's site needs their consent.

Workflow:
1. get_audit_method says what each criterion needs; get_rgaa_criterion gives its tests.
2. create_audit, or list_audits. A pasted Ara address works as an id. Keep editUniqueId secret: it can change or delete \
the audit.
3. Test each page, then update_audit_results. Declare in `evidence` only the checks really made, and leave NOT_TESTED \
what could not be decided: an audit ends in a legal statement. Faults common to all pages go on the transverse page.
4. get_audit_progress shows what is left, and each pageId.
5. update_statement, publish_audit, then get_report or export_csv.

Retest loop: duplicate_audit; pre_audit on the copy if it had one; retest its NOT_COMPLIANT results; record them with \
the copy's own page ids; compare_audits.";

/// A hint that is `None` is left unset.
#[derive(Clone, Debug)]
pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub input_schema: Map<String, Value>,
    pub read_only_hint: Option<bool>,
    pub destructive_hint: Option<bool>,
    pub idempotent_hint: Option<bool>,
    pub open_world_hint: Option<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Offline,
    Reads,
    Refreshes,
    Creates,
    Overwrites,
}

fn tool<Arguments: JsonSchema>(
    name: &'static str,
    title: &'static str,
    effect: Effect,
    description: &'static str,
) -> Tool {
    let writes = !matches!(effect, Effect::Offline | Effect::Reads);
    Tool {
        name,
        title,
        description,
        input_schema: schema::of::<Arguments>(),
        read_only_hint: Some(!writes),
        destructive_hint: writes.then_some(effect == Effect::Overwrites),
        idempotent_hint: writes.then_some(effect != Effect::Creates),
        open_world_hint: Some(effect != Effect::Offline),
    }
}

/// Every tool, in the order of the workflow.
pub fn all() -> &'static [Tool] {
    static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(describe);
    &TOOLS
}

#[rustfmt::skip]
fn describe() -> Vec<Tool> {
    use Effect::{Creates, Offline, Overwrites, Reads, Refreshes};
    vec![
        tool::<GetAuditMethod>("get_audit_method", "Get the audit method", Offline,
            "Start here. For a type of RGAA audit, says which criteria a page's source can decide, and which need the \
             keyboard, the rendered page, assistive technology or editorial judgement. update_audit_results refuses a \
             verdict without that evidence. Works offline."),
        tool::<ListCriteria>("list_rgaa_criteria", "List RGAA criteria", Offline,
            "Lists the ids and titles of the RGAA 4.1 criteria by topic: all 106, or those of one audit type or topic. \
             Works offline."),
        tool::<GetCriterion>("get_rgaa_criterion", "Get an RGAA criterion", Offline,
            "Gives one criterion's tests and the evidence that a verdict on it needs. Where the official text is \
             installed, also its particular cases, technical notes and each test's procedure. Works offline."),
        tool::<audits::AuthRefresh>("auth_refresh", "Refresh the Ara session", Refreshes,
            "Renews the Ara session from the credentials that the server already has. Rarely needed, as it renews \
             itself. If it has expired, ask the user to run `a11yfarm login` in a terminal; never ask for a password."),
        tool::<reads::ListAudits>("list_audits", "List my audits", Reads,
            "Lists the audits of the signed-in Ara account, with their ids, progress and compliance rate. Needs a \
             session."),
        tool::<audits::CreateAudit>("create_audit", "Create an audit", Creates,
            "Creates an RGAA audit in Ara, and gives its secret editUniqueId, its consultUniqueId and its page ids. \
             Its report is readable by anyone with the link from this moment. Only a FULL audit can support an \
             accessibility statement. Without a session, Ara e-mails the links to auditorEmail. Each call makes a new \
             audit: after a failure, check list_audits before calling again."),
        tool::<reads::GetAudit>("get_audit", "Get an audit", Reads,
            "Gives an audit's settings, statement fields, notes and pages, the transverse page included. For its \
             results, use get_audit_results."),
        tool::<sheet::UpdateAudit>("update_audit", "Update an audit", Overwrites,
            "Changes an audit's settings and its list of pages. An omitted optional field keeps its value. List every \
             page to keep, in order: one without an id is matched by name and URL, so give the id to rename it. A page \
             that has results is only deleted if deletePageIds names it. Setting `initiator` makes Ara show the \
             statement as published."),
        tool::<audits::PatchAuditNotes>("patch_audit_notes", "Replace an audit's notes", Overwrites,
            "Replaces the audit's notes and changes nothing else. The notes appear in the public report."),
        tool::<reads::GetAuditResults>("get_audit_results", "Get an audit's results", Reads,
            "Gives the status, comments and faults for each page and criterion, as {total, retournes, results}: go on \
             from nextOffset, or filter. A whole list that fits, or with detail full, is a plain array. Each comment, stored as \
             rich text, also comes as plain text in a field whose name ends in Text."),
        tool::<results::UpdateAuditResults>("update_audit_results", "Record results", Overwrites,
            "Records any number of results, sent to Ara in small batches. COMPLIANT and NOT_COMPLIANT need the \
             `evidence` that get_audit_method lists, or the whole call is refused. Write comments as plain text: \
             quoted markup shows as typed. Omitted comments and items are kept, whatever the status. A list of items \
             replaces the stored ones, a person's too: the answer gives those back in `replacedItems`. Check `echecs` in the answer for results that Ara refused. Safe to repeat."),
        tool::<audits::AuditId>("get_audit_progress", "Get an audit's progress", Reads,
            "Counts what is tested and lists what is left on each page, with its pageId. `publiable` says whether Ara \
             would publish the audit; the transverse page is optional."),
        tool::<sheet::UpdateStatement>("update_statement", "Publish the accessibility statement", Overwrites,
            "Fills in the accessibility statement and PUBLISHES it at once, with the auditor's name and e-mail \
             address. This legal document has no draft, and publishing cannot be undone: get the user's agreement \
             first. Only a complete FULL audit can support a statement, and publishing about another party's site \
             needs their consent. An omitted field keeps its value. It is refused until it has initiator, \
             auditorOrganisation, procedureUrl, contactEmail or contactFormUrl, technologies, tools and environments."),
        tool::<audits::AuditId>("publish_audit", "Publish an audit", Overwrites,
            "Marks the audit as finished and dates its report, which has been readable by link since its creation. \
             Every criterion must be tested on every page but the transverse one. Publishing cannot be undone: get the \
             user's agreement first. Publishing about another party's site needs their consent."),
        tool::<reads::GetReport>("get_report", "Get an audit's report", Reads,
            "Gives the public report: compliance rate, counts by page and topic, and results. It exists from the \
             audit's creation, and its rate misleads until the audit is complete. It is large: filter or page its \
             results, or pass limit 0 for the figures alone."),
        tool::<audits::AuditId>("export_csv", "Export an audit as CSV", Reads,
            "Gives a CSV table with a row for each criterion and a column for each page, holding C, NC, NA or NT."),
        tool::<sheet::DuplicateAudit>("duplicate_audit", "Duplicate an audit", Creates,
            "Copies an audit with its results, to retest a site and keep the first audit as it was. The copy has new \
             ids, page ids included. Each call makes a new copy: after a failure, check list_audits before calling \
             again."),
        tool::<compare::CompareAudits>("compare_audits", "Compare two audits", Reads,
            "Shows what changed between two audits, such as one and its retest: both compliance rates, then the \
             criteria and the results whose status changed. Pages are paired by name and URL."),
        tool::<audits::AuditId>("delete_audit", "Delete an audit", Overwrites,
            "Deletes an audit, which cannot be undone: get the user's agreement first. Its report and statement, notes \
             included, STAY on the web and can no longer be corrected, so remove anything sensitive beforehand."),
    ]
}

/// Runs a tool and gives the text of its result.
pub async fn call(name: &str, arguments: Map<String, Value>, context: &Context<'_>) -> Result<String> {
    let Context { client, account, official, runner, followers, room } = *context;
    let args = &Value::Object(arguments);
    // Serde cannot name a field of a flattened struct, so these are first read by themselves.
    match name {
        "update_audit" | "update_statement" => drop(parse::<sheet::Sheet>(args)?),
        "get_audit_results" | "get_report" => _ = parse::<reads::Selection>(args)?,
        _ => {}
    }
    let answer = match name {
        "get_audit_method" => reference::get_audit_method(&parse(args)?),
        "list_rgaa_criteria" => reference::list_rgaa_criteria(&parse(args)?, official).map_err(Error::invalid)?,
        "get_rgaa_criterion" => reference::get_rgaa_criterion(&parse(args)?, official).map_err(Error::invalid)?,
        "auth_refresh" => audits::auth_refresh(client, account).await?,
        "list_audits" => reads::list_audits(client, parse(args)?, room).await?,
        "create_audit" => audits::create_audit(client, parse(args)?).await?,
        "get_audit" => reads::get_audit(client, parse(args)?).await?,
        "update_audit" => sheet::update_audit(client, parse(args)?).await?,
        "patch_audit_notes" => audits::patch_audit_notes(client, parse(args)?).await?,
        "get_audit_results" => reads::get_audit_results(client, parse(args)?, room).await?,
        "update_audit_results" => results::update_audit_results(client, runner, parse(args)?).await?,
        "get_audit_progress" => results::get_audit_progress(client, parse(args)?).await?,
        "update_statement" => sheet::update_statement(client, parse(args)?).await?,
        "publish_audit" => audits::publish_audit(client, parse(args)?).await?,
        "get_report" => reads::get_report(client, parse(args)?, room).await?,
        "export_csv" => return audits::export_csv(client, parse(args)?).await,
        "duplicate_audit" => sheet::duplicate_audit(client, followers, parse(args)?).await?,
        "compare_audits" => compare::compare_audits(client, parse(args)?).await?,
        "delete_audit" => audits::delete_audit(client, parse(args)?).await?,
        _ => return Err(Error::invalid(format!("Unknown tool {name:?}"))),
    };
    let indented = format!("{answer:#}");
    Ok(if room.is_some_and(|room| indented.chars().count() > room) { answer.to_string() } else { indented })
}
