//! The embedded store's files: `jobs/ID` holds a `SavedJob`, `keys/ID` an `ApiKey`, `names/DIGEST` a job's id and
//! `records/DIGEST` the record of an audit.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use a11yfarm_files::Readers;
use a11yfarm_proto::{ApiKey, Failure, FailureCode, Result, SavedJob};
use prost::Message;

use super::decode_key;
use crate::decode;

#[derive(Clone)]
pub struct Saved {
    jobs: PathBuf,
    pub keys: PathBuf,
    pub names: PathBuf,
    pub records: PathBuf,
}

pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    a11yfarm_files::write(path, Readers::Owner, bytes)
}

pub fn put(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    write_private(&folder.join(name), bytes).map_err(|error| unusable(folder, &error))
}

pub fn unusable(path: &Path, error: &io::Error) -> Failure {
    let message = format!("Cannot use {}: {error}. Name a writable folder in A11YFARM_STATE_DIR.", path.display());
    FailureCode::StorageUnavailable.because(message)
}

/// The names in a folder, without files that are still being written.
fn names(folder: &Path) -> Result<Vec<String>> {
    match fs::read_dir(folder) {
        Ok(entries) => Ok(entries
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| !name.starts_with('.'))
            .collect()),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(Vec::new()),
        Err(error) => Err(unusable(folder, &error)),
    }
}

impl Saved {
    pub fn new(state_dir: &Path) -> Self {
        Self {
            jobs: state_dir.join("jobs"),
            keys: state_dir.join("keys"),
            names: state_dir.join("names"),
            records: state_dir.join("records"),
        }
    }

    pub fn put_job(&self, id: &str, job: &SavedJob) -> io::Result<()> {
        write_private(&self.jobs.join(id), &job.encode_to_vec())
    }

    /// Even one that has expired.
    pub fn job(&self, id: &str) -> Result<Option<SavedJob>> {
        let bytes = fs::read(self.jobs.join(id)).ok();
        bytes.map(|bytes| decode(&bytes, |job: &SavedJob| job.format_version)).transpose()
    }

    /// The id and organisation of each job that had expired by `now`, in Unix milliseconds.
    pub fn expired_jobs(&self, now: i64) -> Vec<(String, String)> {
        let expired =
            |id: String| self.job(&id).ok()?.filter(|job| job.expires_at <= now).map(|job| (id, job.organisation));
        names(&self.jobs).into_iter().flatten().filter_map(expired).collect()
    }

    pub fn remove_job(&self, id: &str) {
        let _ = fs::remove_file(self.jobs.join(id));
        for name in names(&self.names).into_iter().flatten().filter(|name| self.named_job(name).as_deref() == Some(id))
        {
            let _ = fs::remove_file(self.names.join(name));
        }
    }

    pub fn named_job(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.names.join(name)).ok()
    }

    pub fn record(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match fs::read(self.records.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(|error| unusable(&self.records, &error)),
        }
    }

    pub fn keys(&self) -> Result<Vec<ApiKey>> {
        let read =
            |id: &String| decode_key(&fs::read(self.keys.join(id)).map_err(|error| unusable(&self.keys, &error))?);
        names(&self.keys)?.iter().map(read).collect()
    }
}
