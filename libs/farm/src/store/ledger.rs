//! The live jobs of the embedded store. It follows `jobs.lua` step for step.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    time::Duration,
};

use a11yfarm_proto::{Job, JobKind, JobState};
use tokio::time::Instant;

use super::{Admission, Backlog, Claim, Ending, NewJob, Verdict, Windows, frontier::Frontier, timestamp};
use crate::{
    queue::{Lane, Ticket},
    timing::{MAX_DOUBLINGS, Timing},
};

pub struct LiveJob {
    pub organisation: String,
    pub status: Job,
    pub outcomes: Vec<Vec<u8>>,
    pub retention: Duration,
    pub lifetime: Duration,
    record: Vec<u8>,
    windows: Windows,
    created: Instant,
    frontier: Frontier,
    turn: Option<String>,
}

struct Task {
    job: String,
    index: u32,
    host: String,
    page: Vec<u8>,
    lane: Lane,
    is_running: bool,
    token: u32,
    attempts: u32,
    alone: bool,
    waits: u32,
    not_before: Instant,
    due: Instant,
}

#[derive(Default)]
pub struct Ledger {
    pub timing: Timing,
    pub jobs: HashMap<String, LiveJob>,
    tasks: BTreeMap<String, Task>,
    /// Each organisation's scans, served in turn.
    turns: HashMap<String, VecDeque<String>>,
    /// The jobs that share a turn, the first of which may run.
    lines: HashMap<String, VecDeque<String>>,
    /// What the current step has caused, for the store to act on.
    pub tickets: Vec<Ticket>,
    pub changed: Vec<String>,
    pub ended: Vec<LiveJob>,
}

pub fn unix_ms() -> i64 {
    chrono::Utc::now().timestamp_millis()
}

impl Ledger {
    pub fn new(timing: Timing) -> Self {
        Self { timing, ..Self::default() }
    }

    pub fn submit(&mut self, new: NewJob) -> Admission {
        let of_organisation = self.jobs.values().filter(|job| job.organisation == new.organisation);
        let waiting: u32 = of_organisation.map(|job| job.status.total_pages - job.status.ended_pages()).sum();
        let total_pages = new.pages.len() as u32;
        if waiting + total_pages > new.windows.max_waiting {
            return Admission::Full { waiting };
        }
        let NewJob { id, organisation, kind, record, windows, lifetime, retention, pages, room, turn, .. } = new;
        let (frontier, now) = (Frontier::new(pages, room, windows.per_host), timestamp(unix_ms()));
        let status = Job {
            job_id: id.clone(),
            kind: kind.to_string(),
            state: JobState::Queued.into(),
            total_pages: frontier.total,
            caps_reached: frontier.caps_reached.iter().map(|cap| (*cap).to_owned()).collect(),
            created_at: now.clone(),
            updated_at: now,
            ..Job::default()
        };
        let (outcomes, created, owner, line) = (Vec::new(), Instant::now(), organisation.clone(), turn.clone());
        let job =
            LiveJob { organisation, status, outcomes, retention, lifetime, record, windows, created, frontier, turn };
        self.jobs.insert(id.clone(), job);
        if kind == JobKind::Scan {
            self.turns.entry(owner.clone()).or_default().push_back(id);
            self.release_scans(&owner);
        } else if let Some(line) = line {
            self.lines.entry(line.clone()).or_default().push_back(id);
            self.release_line(&line);
        } else {
            self.release_page(&id, Lane::Interactive);
        }
        Admission::Accepted(std::mem::take(&mut self.tickets))
    }

    pub fn claim(&mut self, id: &str) -> Option<Claim> {
        let task = self.tasks.get_mut(id).filter(|task| !task.is_running && task.not_before <= Instant::now())?;
        (task.is_running, task.due) = (true, Instant::now() + self.timing.lease());
        task.token += 1;
        task.attempts += 1;
        let job = self.jobs.get(&task.job)?;
        let claim = Claim {
            task: id.to_owned(),
            job: task.job.clone(),
            index: task.index,
            organisation: job.organisation.clone(),
            kind: job.status.kind(),
            token: task.token,
            attempt: task.attempts,
            alone: task.alone,
            record: job.record.clone(),
            page: task.page.clone(),
        };
        self.touch(&claim.job, |job| job.set_state(JobState::Running));
        Some(claim)
    }

    pub fn heartbeat(&mut self, id: &str, token: u32, phase: &str) -> Option<()> {
        let lease_end = Instant::now() + self.timing.lease();
        let task = self.held(id, token)?;
        task.due = lease_end;
        let job = task.job.clone();
        if !phase.is_empty() && self.jobs.get(&job)?.status.phase != phase {
            self.touch(&job, |job| phase.clone_into(&mut job.phase));
        }
        Some(())
    }

    pub fn finish(&mut self, id: &str, token: u32, ending: &Ending) -> Option<()> {
        let task = self.held(id, token)?;
        let (outcome, verdict, findings, found) = match ending {
            Ending::Ended { outcome, verdict, findings, found } => (outcome, *verdict, *findings, found),
            Ending::Requeued { delay, is_free, alone } => {
                task.alone |= alone;
                return self.requeue(id, *delay, *is_free);
            }
        };
        let Task { job: job_id, host, index, .. } = self.tasks.remove(id)?;
        self.touch(&job_id, |job| {
            *match verdict {
                Verdict::Scanned => &mut job.scanned_pages,
                Verdict::Failed => &mut job.failed_pages,
                Verdict::Skipped => &mut job.skipped_pages,
            } += 1;
            job.findings += findings;
        });
        let job = self.jobs.get_mut(&job_id)?;
        job.outcomes.push(outcome.clone());
        job.frontier.end(index, host, verdict == Verdict::Skipped, found);
        job.status.total_pages = job.frontier.total;
        job.status.caps_reached = job.frontier.caps_reached.iter().map(|cap| (*cap).to_owned()).collect();
        if job.status.ended_pages() == job.status.total_pages {
            let has_failed = verdict == Verdict::Failed && job.status.kind() != JobKind::Scan;
            return self.end_job(&job_id, if has_failed { JobState::Failed } else { JobState::Succeeded });
        }
        let organisation = job.organisation.clone();
        self.release_scans(&organisation);
        Some(())
    }

    pub fn end_job(&mut self, id: &str, state: JobState) -> Option<()> {
        self.touch(id, |job| (job.state, job.phase) = (state.into(), String::new()));
        let job = self.jobs.remove(id)?;
        self.tasks.retain(|_, task| task.job != id);
        self.turns.entry(job.organisation.clone()).or_default().retain(|other| other != id);
        self.release_scans(&job.organisation);
        if let Some(line) = &job.turn {
            self.lines.entry(line.clone()).or_default().retain(|other| other != id);
            self.release_line(line);
            self.lines.retain(|_, jobs| !jobs.is_empty());
        }
        self.ended.push(job);
        Some(())
    }

    pub fn sweep(&mut self) {
        let now = Instant::now();
        let too_old: Vec<_> =
            self.jobs.iter().filter(|(_, job)| job.created + job.lifetime <= now).map(|(id, _)| id.clone()).collect();
        for id in too_old {
            self.end_job(&id, JobState::Cancelled);
        }
        let due: Vec<_> = self
            .tasks
            .iter()
            .filter(|(_, task)| task.due <= now)
            .map(|(id, task)| (id.clone(), task.is_running))
            .collect();
        for (id, is_running) in due {
            if is_running {
                self.requeue(&id, Duration::ZERO, false)
            } else {
                self.publish(&id)
            };
        }
    }

    pub fn hasten(&mut self) {
        let now = Instant::now();
        for task in self.tasks.values_mut().filter(|task| !task.is_running && task.not_before <= now) {
            (task.waits, task.due) = (0, now);
        }
    }

    pub fn backlog(&self) -> Backlog {
        Backlog {
            pages: self.jobs.values().map(|job| u64::from(job.status.total_pages - job.status.ended_pages())).sum(),
            released: self.tasks.len() as u64,
            running: self.tasks.values().filter(|task| task.is_running).count() as u64,
            oldest_job_age: self.jobs.values().map(|job| job.created.elapsed()).max().unwrap_or_default(),
        }
    }

    fn held(&mut self, id: &str, token: u32) -> Option<&mut Task> {
        self.tasks.get_mut(id).filter(|task| task.is_running && task.token == token)
    }

    fn touch(&mut self, id: &str, change: impl FnOnce(&mut Job)) {
        if let Some(job) = self.jobs.get_mut(id) {
            change(&mut job.status);
            job.status.updated_at = timestamp(unix_ms());
            self.changed.push(id.to_owned());
        }
    }

    fn publish(&mut self, id: &str) -> Option<()> {
        let task = self.tasks.get_mut(id)?;
        task.due = Instant::now() + self.timing.republish() * (1 << task.waits.min(MAX_DOUBLINGS));
        task.waits += 1;
        self.tickets.push(Ticket { task: id.to_owned(), lane: task.lane });
        Some(())
    }

    fn requeue(&mut self, id: &str, delay: Duration, is_free: bool) -> Option<()> {
        let task = self.tasks.get_mut(id)?;
        let then = Instant::now() + delay;
        (task.is_running, task.waits, task.not_before, task.due) = (false, 0, then, then);
        task.attempts -= u32::from(is_free);
        let job = task.job.clone();
        if delay.is_zero() {
            task.lane = Lane::Interactive;
            self.publish(id);
        }
        self.touch(&job, |job| {
            job.retries += u32::from(!is_free);
            if job.kind() != JobKind::Scan {
                (job.state, job.phase) = (JobState::Queued.into(), String::new());
            }
        });
        Some(())
    }

    fn release_page(&mut self, id: &str, lane: Lane) -> Option<()> {
        let released = self.tasks.values().filter(|task| task.job == id).count() as u32;
        let job = self.jobs.get_mut(id).filter(|job| released < job.windows.per_job)?;
        let (index, host, page) = job.frontier.release()?;
        let (task_id, job, now) = (format!("{id}.{index}"), id.to_owned(), Instant::now());
        let (token, attempts, waits) = (0, 0, 0);
        let task = Task {
            job,
            index,
            host,
            page,
            lane,
            is_running: false,
            token,
            attempts,
            alone: false,
            waits,
            not_before: now,
            due: now,
        };
        self.tasks.insert(task_id.clone(), task);
        self.publish(&task_id)
    }

    fn release_line(&mut self, line: &str) -> Option<()> {
        let first = self.lines.get(line)?.front()?.clone();
        self.release_page(&first, Lane::Ara)
    }

    fn release_scans(&mut self, organisation: &str) {
        let mut turns = self.turns.remove(organisation).unwrap_or_default();
        let mut active = self.tasks.values().filter(|task| turns.contains(&task.job)).count() as u32;
        let mut passed = 0;
        while passed < turns.len() && active < self.jobs[&turns[0]].windows.per_organisation {
            (passed, active) = match self.release_page(&turns[0], Lane::Batch) {
                Some(()) => (0, active + 1),
                None => (passed + 1, active),
            };
            turns.rotate_left(1);
        }
        self.turns.insert(organisation.to_owned(), turns);
    }
}
