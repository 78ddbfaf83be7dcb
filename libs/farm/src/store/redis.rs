//! The store on Redis. `jobs.lua` holds the logic and lists the keys.

use std::{collections::HashMap, sync::LazyLock, time::Duration};

use a11yfarm_proto::{ApiKey, Failure, FailureCode, Job, JobState, Result};
use async_trait::async_trait;
use futures::StreamExt;
use prost::Message;
use redis::{
    Client, Cmd, FromRedisValue, InfoDict, RedisError, Script, ScriptInvocation, TlsCertificates, ToRedisArgs,
    aio::{ConnectionManager, ConnectionManagerConfig},
};
use tokio::time::sleep;

use super::{Admission, Backlog, Candidate, Claim, Ending, Keep, NewJob, Store, decode_key, timestamp};
use crate::{
    Services,
    queue::{Lane, Ticket},
    timing::{MAX_DOUBLINGS, Timing},
    wake::Wakers,
};

const PREFIX: &str = "a11yfarm:v1:";
/// A hash of key id to `ApiKey`.
const KEYS: &str = "a11yfarm:v1:keys";
static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("jobs.lua")));

const ANSWER_LIMIT: Duration = Duration::from_secs(5);
/// Submits stop at this share of `maxmemory`, which leaves room for accepted jobs to end.
const FULL_PERCENT: u64 = 80;
/// What a page takes beyond its own bytes, once it has an outcome.
const PAGE_BYTES: usize = 1024;

type Tickets = Vec<(String, String)>;

pub struct Redis {
    client: Client,
    connection: ConnectionManager,
    timing: Timing,
    wakers: Wakers,
}

fn unavailable(error: RedisError) -> Failure {
    let message = format!("Redis is unavailable: {error}. Retry shortly; the operator can run `a11yfarm doctor`.");
    FailureCode::Unavailable.because(message).retry_after(2)
}

fn tickets(pairs: Tickets) -> Vec<Ticket> {
    pairs.into_iter().map(|(task, lane)| Ticket { task, lane: lane.parse().unwrap_or(Lane::Interactive) }).collect()
}

fn add_candidates(step: &mut ScriptInvocation<'_>, candidates: &[Candidate]) {
    for Candidate { host, task, key, group } in candidates {
        step.arg((host, task, key, group.clone().unwrap_or_default()));
    }
}

fn ms(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

impl Redis {
    pub fn new(services: &Services, timing: Timing) -> Result<Self> {
        let wrong = |error| Failure::invalid("A11YFARM_REDIS_URL", error);
        let client = match services.ca.clone().filter(|_| services.redis.scheme() == "rediss") {
            Some(ca) => Client::build_with_tls(
                services.redis.as_str(),
                TlsCertificates { client_tls: None, root_cert: Some(ca.into()) },
            ),
            None => Client::open(services.redis.as_str()),
        }
        .map_err(wrong)?;
        // Callers decide whether to wait out an outage, so a call fails at once rather than retrying.
        let config = ConnectionManagerConfig::new()
            .set_number_of_retries(0)
            .set_connection_timeout(Some(ANSWER_LIMIT))
            .set_response_timeout(Some(ANSWER_LIMIT));
        let connection = ConnectionManager::new_lazy_with_config(client.clone(), config).map_err(wrong)?;
        Ok(Self { client, connection, timing, wakers: Wakers::default() })
    }

    fn step(&self, name: &str, arguments: impl ToRedisArgs) -> ScriptInvocation<'static> {
        let durations = [self.timing.lease(), self.timing.republish(), self.timing.outage()].map(ms);
        let mut invocation = SCRIPT.prepare_invoke();
        invocation.arg(name).arg(&durations[..]).arg(MAX_DOUBLINGS).arg(arguments);
        invocation
    }

    async fn run<T: FromRedisValue>(&self, step: ScriptInvocation<'_>) -> Result<T> {
        step.invoke_async(&mut self.connection.clone()).await.map_err(unavailable)
    }

    /// For commands that are safe to repeat: the first call after an outage only learns of it.
    async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        match command.query_async(&mut self.connection.clone()).await {
            Err(error) if error.is_io_error() && !error.is_timeout() => {
                command.query_async(&mut self.connection.clone()).await
            }
            answer => answer,
        }
        .map_err(unavailable)
    }

    async fn info(&self, section: &str) -> Result<InfoDict> {
        self.query(redis::cmd("INFO").arg(section)).await
    }

    async fn check_room(&self, job: &NewJob) -> Result<()> {
        let memory = self.info("memory").await?;
        let [used, limit] = ["used_memory", "maxmemory"].map(|name| memory.get::<u64>(name).unwrap_or(0));
        let needed = job.record.len() + job.pages.iter().map(|page| page.task.len() + PAGE_BYTES).sum::<usize>();
        if limit > 0 && (used + needed as u64) * 100 > limit * FULL_PERCENT {
            let message = "The farm's Redis is nearly full. Retry in 60 s, or ask the operator to raise its maxmemory.";
            return Err(FailureCode::BacklogFull.because(message).retry_after(60));
        }
        Ok(())
    }

    async fn relay_wakes(&self) -> Result<(), RedisError> {
        let mut subscription = self.client.get_async_pubsub().await?;
        subscription.subscribe(format!("{PREFIX}wake")).await?;
        let mut messages = subscription.on_message();
        while let Some(message) = messages.next().await {
            self.wakers.wake(&message.get_payload::<String>()?);
        }
        Ok(())
    }
}

#[async_trait]
impl Store for Redis {
    async fn submit(&self, job: NewJob) -> Result<Admission> {
        self.check_room(&job).await?;
        let (key, digest) = job.idempotency.unwrap_or_default();
        let super::Windows { per_job, per_host, per_organisation, max_waiting } = job.windows;
        let mut step =
            self.step("submit", (&job.id, &job.organisation, job.kind.to_string(), &job.record, key, digest));
        step.arg((per_job, per_host, per_organisation, max_waiting, ms(job.lifetime), ms(job.retention)));
        step.arg((job.room.map(|room| room.to_string()).unwrap_or_default(), job.turn.unwrap_or_default()));
        add_candidates(&mut step, &job.pages);
        let (verdict, detail, released): (String, String, Tickets) = self.run(step).await?;
        Ok(match verdict.as_str() {
            "accepted" => Admission::Accepted(tickets(released)),
            "repeat" => Admission::Repeat(detail),
            "conflict" => Admission::Conflict,
            _ => Admission::Full { waiting: detail.parse().unwrap_or(0) },
        })
    }

    async fn claim(&self, task: &str) -> Result<Option<Claim>> {
        let claimed: Option<(_, _, _, String, _, _, _, _, _)> = self.run(self.step("claim", task)).await?;
        Ok(claimed.map(|(job, index, organisation, kind, token, attempt, alone, record, page)| Claim {
            task: task.to_owned(),
            job,
            index,
            organisation,
            kind: kind.parse().unwrap_or_default(),
            token,
            attempt,
            alone,
            record,
            page,
        }))
    }

    async fn heartbeat(&self, task: &str, token: u32, phase: &str) -> Result<bool> {
        self.run(self.step("heartbeat", (task, token, phase))).await
    }

    async fn finish(&self, task: &str, token: u32, ending: &Ending) -> Result<Option<Vec<Ticket>>> {
        let step = match ending {
            Ending::Ended { outcome, verdict, findings, found } => {
                let mut step = self.step("finish", (task, token, outcome, verdict.to_string(), findings));
                add_candidates(&mut step, found);
                step
            }
            Ending::Requeued { delay, is_free, alone } => {
                self.step("requeue", (task, token, ms(*delay), is_free, alone))
            }
        };
        Ok(self.run::<Option<Tickets>>(step).await?.map(tickets))
    }

    async fn cancel(&self, job: &str) -> Result<Vec<Ticket>> {
        self.run(self.step("cancel", job)).await.map(tickets)
    }

    async fn sweep(&self) -> Result<Vec<Ticket>> {
        self.run(self.step("sweep", "")).await.map(tickets)
    }

    async fn hasten(&self) -> Result<()> {
        self.run(self.step("hasten", "")).await
    }

    async fn job(&self, id: &str) -> Result<Option<(String, Job)>> {
        const FIELDS: &[&str] = &[
            "org",
            "kind",
            "state",
            "phase",
            "total",
            "scanned",
            "failed",
            "findings",
            "retries",
            "created",
            "updated",
            "skipped",
            "maxDepth",
            "maxPages",
            "perRoute",
            "similarPages",
        ];
        let caps = &FIELDS[FIELDS.len() - 4..];
        let values: Vec<Option<String>> =
            self.query(redis::cmd("HMGET").arg(format!("{PREFIX}job:{id}")).arg(FIELDS)).await?;
        let fields: HashMap<_, _> =
            FIELDS.iter().zip(values).filter_map(|(name, value)| Some((*name, value?))).collect();
        let text = |name| fields.get(name).cloned().unwrap_or_default();
        let number = |name| text(name).parse().unwrap_or(0);
        let time = |name| timestamp(text(name).parse().unwrap_or(0));
        let job = |state: JobState| Job {
            job_id: id.to_owned(),
            kind: text("kind"),
            state: state.into(),
            phase: text("phase"),
            total_pages: number("total"),
            scanned_pages: number("scanned"),
            failed_pages: number("failed"),
            findings: number("findings"),
            retries: number("retries"),
            created_at: time("created"),
            updated_at: time("updated"),
            skipped_pages: number("skipped"),
            caps_reached: caps.iter().filter(|cap| fields.contains_key(*cap)).map(|cap| (*cap).to_owned()).collect(),
            error: None,
        };
        Ok(JobState::from_name(&text("state")).map(|state| (text("org"), job(state))))
    }

    async fn outcomes(&self, job: &str, from: u32, count: u32) -> Result<Vec<Vec<u8>>> {
        let last = u64::from(from) + u64::from(count.max(1)) - 1;
        self.query(redis::cmd("LRANGE").arg(format!("{PREFIX}job:{job}:outcomes")).arg(from).arg(last)).await
    }

    async fn backlog(&self) -> Result<Backlog> {
        let (pages, released, running, age) = self.run(self.step("backlog", "")).await?;
        Ok(Backlog { pages, released, running, oldest_job_age: Duration::from_millis(age) })
    }

    async fn list_artifact(&self, job: &str, key: &str) -> Result<bool> {
        self.run(self.step("list_artifact", (job, key))).await
    }

    async fn expired_artifacts(&self) -> Result<Option<(String, Vec<String>)>> {
        self.run(self.step("expired_artifacts", "")).await
    }

    async fn forget_artifacts(&self, job: &str, keys: &[String]) -> Result<()> {
        self.run(self.step("forget_artifacts", (job, keys))).await
    }

    async fn note(&self, key: &str) -> Result<Option<Vec<u8>>> {
        self.query(redis::cmd("GET").arg(format!("{PREFIX}note:{key}"))).await
    }

    async fn swap_note(&self, key: &str, expected: Option<&[u8]>, new: Option<&[u8]>, keep: Keep<'_>) -> Result<bool> {
        let keep = match keep {
            Keep::For(duration) => (ms(duration), ""),
            Keep::WithJob(job) => (0, job),
        };
        self.run(self.step("swap_note", (key, expected.unwrap_or_default(), new.unwrap_or_default(), keep))).await
    }

    async fn name_job(&self, name: &str, job: &str, keep: Duration) -> Result<()> {
        self.query(redis::cmd("SET").arg(format!("{PREFIX}name:{name}")).arg(job).arg("PX").arg(ms(keep))).await
    }

    async fn named_job(&self, name: &str) -> Result<Option<String>> {
        self.query(redis::cmd("GET").arg(format!("{PREFIX}name:{name}"))).await
    }

    async fn put_record(&self, name: &str, record: &[u8]) -> Result<()> {
        self.query(redis::cmd("SET").arg(format!("{PREFIX}record:{name}")).arg(record)).await
    }

    async fn record(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.query(redis::cmd("GET").arg(format!("{PREFIX}record:{name}"))).await
    }

    async fn put_key(&self, key: &ApiKey) -> Result<()> {
        self.query(redis::cmd("HSET").arg(KEYS).arg(&key.id).arg(key.encode_to_vec())).await
    }

    async fn key(&self, id: &str) -> Result<Option<ApiKey>> {
        let stored: Option<Vec<u8>> = self.query(redis::cmd("HGET").arg(KEYS).arg(id)).await?;
        stored.as_deref().map(decode_key).transpose()
    }

    async fn keys(&self) -> Result<Vec<ApiKey>> {
        let stored: Vec<Vec<u8>> = self.query(redis::cmd("HVALS").arg(KEYS)).await?;
        stored.iter().map(|bytes| decode_key(bytes)).collect()
    }

    fn wakers(&self) -> &Wakers {
        &self.wakers
    }

    async fn listen(&self) {
        loop {
            if let Err(error) = self.relay_wakes().await {
                tracing::debug!(%error, "not subscribed to Redis; waiters poll meanwhile");
            }
            sleep(self.timing.tick).await;
        }
    }

    async fn risks(&self) -> Result<Vec<String>> {
        // INFO rather than CONFIG, which hosted services take away.
        let info = self.info("default").await?;
        let value = |name| info.get::<String>(name).unwrap_or_default();
        let policy = value("maxmemory_policy");
        let risks = [
            (
                value("aof_enabled") != "1",
                "A restart of Redis would lose jobs, keys and the records of audits. Set `appendonly yes`.".to_owned(),
            ),
            (policy != "noeviction", format!("Redis may evict jobs ({policy}). Set `maxmemory-policy noeviction`.")),
            (value("cluster_enabled") == "1", "Redis Cluster is not supported. Use a single primary.".to_owned()),
            (value("role") != "master", "This Redis is a replica. Point A11YFARM_REDIS_URL at the primary.".to_owned()),
        ];
        Ok(risks.into_iter().filter_map(|(applies, risk)| applies.then_some(risk)).collect())
    }
}
