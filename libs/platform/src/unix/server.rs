//! A command of the user's that serves the site, and all that it starts.

use std::{
    fs::File,
    io,
    process::{ExitStatus, Stdio},
};

use tokio::process::{Child, Command};

/// Asks the group to stop, and kills what is left of it after five seconds.
const UNDERTAKER: &str = r#"trap '' HUP INT TERM; read -r _; kill -s TERM -- "-$1" || exit
for _ in $(seq 50); do kill -s 0 -- "-$1" || exit; sleep 0.1; done; kill -s KILL -- "-$1""#;

/// Dropping it stops the command, and so does our own death.
pub struct ServerProcess {
    child: Child,
    undertaker: Child,
}

impl ServerProcess {
    /// Runs `line` in the system's shell.
    pub fn start(line: &str, output: &File) -> io::Result<Self> {
        let mut command = Command::new("/bin/sh");
        // Some development servers stop when their input closes, so it stays open.
        command.args(["-c", line]).stdin(Stdio::piped()).stdout(output.try_clone()?).stderr(output.try_clone()?);
        let child = command.process_group(0).spawn()?;
        let undertaker = super::process::undertaker(UNDERTAKER, child.id().unwrap_or(u32::MAX)).spawn()?;
        Ok(Self { child, undertaker })
    }

    pub fn exit_status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }

    pub async fn stop(mut self) {
        // Waiting for a child closes its input. The command counts as alive until it has been waited for.
        let _ = tokio::join!(self.undertaker.wait(), self.child.wait());
    }
}
