use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use a11yfarm_ara::batch::{self, Batch, BatchOutcome, BatchRunner, Hooks};
use a11yfarm_ara::{Audit, Client, Credentials, Result, tools};
use async_trait::async_trait;
use serde_json::{Value, json};

pub struct NoHooks;

#[async_trait]
impl Hooks for NoHooks {
    async fn before_write(&self) -> Result<()> {
        Ok(())
    }

    async fn progress(&self, _: usize, _: usize) {}
}

pub struct Ara {
    node: Mutex<(Child, BufReader<ChildStdout>)>,
    pub client: Client,
}

pub fn http() -> reqwest::Client {
    let builder = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false);
    builder.redirect(reqwest::redirect::Policy::none()).build().unwrap()
}

fn evaluate((node, output): &mut (Child, BufReader<ChildStdout>), expression: &str) -> Value {
    writeln!(node.stdin.as_ref().unwrap(), "{}", json!(expression)).unwrap();
    serde_json::from_str(&output.lines().next().expect("the stand-in ended").unwrap()).unwrap()
}

impl Ara {
    pub fn start() -> Self {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stand-in.mjs");
        let mut node = Command::new("node").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(node.stdout.take().unwrap());
        let mut node = (node, output);
        let url = evaluate(&mut node, "ara.url");
        let client = Client::new(url.as_str().unwrap(), http(), Credentials::Anonymous).unwrap();
        Self { node: Mutex::new(node), client }
    }

    /// Evaluates JavaScript beside the stand-in.
    pub fn js(&self, expression: &str) -> Value {
        evaluate(&mut self.node.lock().unwrap(), expression)
    }

    /// A new audit's edit id, and the ids of its two pages.
    pub fn audit(&self, audit_type: &str) -> (String, [u64; 2]) {
        let audit = self.js(&format!("ara.createAudit({{ auditType: '{audit_type}' }})"));
        let pages = [0, 1].map(|index| audit["pages"][index]["id"].as_u64().unwrap());
        (audit["editUniqueId"].as_str().unwrap().to_owned(), pages)
    }

    pub fn stored(&self, id: &str) -> Vec<Value> {
        serde_json::from_value(self.js(&format!("ara.call('GET', '/audits/{id}/results').filter((r) => r.id)")))
            .unwrap()
    }

    pub async fn try_call(&self, name: &str, arguments: Value) -> Result<String> {
        fn sendable<F: Future + Send>(future: F) -> F {
            future
        }
        let context = tools::Context {
            client: &self.client,
            account: None,
            official: None,
            runner: self,
            followers: self,
            room: None,
        };
        sendable(tools::call(name, serde_json::from_value(arguments).unwrap(), &context)).await
    }

    pub async fn call(&self, name: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.try_call(name, arguments).await.unwrap()).unwrap()
    }

    pub async fn refusal(&self, name: &str, arguments: Value) -> String {
        self.try_call(name, arguments).await.unwrap_err().to_string()
    }
}

/// As a queue would: both the batch and its outcome travel as JSON.
#[async_trait]
impl BatchRunner for Ara {
    async fn run(&self, batch: Batch) -> Result<BatchOutcome> {
        let batch: Batch = serde_json::from_value(json!(batch)).unwrap();
        let outcome = json!(batch::write(&self.client, &batch, &NoHooks).await);
        assert!(!outcome.to_string().contains(batch.edit_id.expose()));
        Ok(serde_json::from_value(outcome).unwrap())
    }
}

#[async_trait]
impl tools::Followers for Ara {
    async fn follow_duplicate(&self, _: &Client, _: &Audit, _: &Audit) -> Result<()> {
        Ok(())
    }
}

impl Drop for Ara {
    fn drop(&mut self) {
        if let Ok((node, _)) = self.node.get_mut() {
            _ = node.kill();
            _ = node.wait();
        }
    }
}

/// One status for every criterion of a type on each of these pages.
pub fn results(audit_type: a11yfarm_rgaa::AuditType, pages: &[u64], status: &str) -> Vec<Value> {
    let result = |page, id: a11yfarm_rgaa::CriterionId| {
        let evidence = &id.criterion().evidence;
        json!({ "pageId": page, "topic": id.topic(), "criterium": id.number(), "status": status, "evidence": evidence })
    };
    pages.iter().flat_map(|page| audit_type.criteria().into_iter().map(move |id| result(page, id))).collect()
}
