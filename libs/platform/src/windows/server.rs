//! A command of the user's that serves the site, and all that it starts.

use std::{
    fs::File,
    io,
    process::{ExitStatus, Stdio},
};

use process_wrap::tokio::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};
use tokio::process::Command;

/// Dropping it stops the command, and so does our own death.
pub struct ServerProcess(Box<dyn ChildWrapper>);

impl ServerProcess {
    /// Runs `line` in the system's shell.
    pub fn start(line: &str, output: &File) -> io::Result<Self> {
        let mut command = Command::new("cmd");
        command.args(["/d", "/s", "/c"]).raw_arg(format!("\"{line}\""));
        // Some development servers stop when their input closes, so it stays open.
        command.stdin(Stdio::piped()).stdout(output.try_clone()?).stderr(output.try_clone()?);
        CommandWrap::from(command).wrap(KillOnDrop).wrap(JobObject).spawn().map(Self)
    }

    pub fn exit_status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.try_wait()
    }

    pub async fn stop(mut self) {
        let _ = self.0.start_kill();
        let _ = self.0.wait().await;
    }
}
