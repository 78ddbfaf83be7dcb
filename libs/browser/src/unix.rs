//! All that is particular to Unix about running a browser: its pipe, its process group, its end.

use std::{io, os::fd::OwnedFd, path::Path, process::Stdio};

use command_fds::{CommandFdExt, FdMapping};
use tokio::{
    net::UnixStream,
    process::{Child, Command},
};

pub type Pipe = UnixStream;

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Containers get 64 MB by default, which crashes renderers.
pub fn shared_memory_is_small() -> bool {
    rustix::fs::statvfs("/dev/shm").is_ok_and(|shm| shm.f_blocks * shm.f_frsize < 512 << 20)
}

/// Starts the browser in a process group of its own, speaking on descriptors 3 and 4.
pub fn spawn_with_pipe(mut command: Command) -> io::Result<(Child, Pipe)> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    let theirs = OwnedFd::from(theirs);
    let mappings =
        vec![FdMapping { parent_fd: theirs.try_clone()?, child_fd: 3 }, FdMapping { parent_fd: theirs, child_fd: 4 }];
    let child = command.fd_mappings(mappings).map_err(io::Error::other)?.process_group(0).spawn()?;
    ours.set_nonblocking(true)?;
    Ok((child, UnixStream::from_std(ours)?))
}

/// A small process that kills a browser and removes its folder when we let go of it. Because it
/// only waits for its input to close, it also does so after we are killed with SIGKILL.
pub struct Undertaker(Child);

/// The second removal is for a file that a dying process wrote during the first.
const UNDERTAKER: &str =
    r#"trap '' HUP INT TERM; read -r _; kill -s KILL -- "-$1"; rm -rf -- "$2" || { sleep 1; rm -rf -- "$2"; }"#;

impl Undertaker {
    pub fn watch(group: u32, folder: &Path) -> io::Result<Self> {
        Command::new("/bin/sh")
            .args(["-c", UNDERTAKER, "a11yfarm-cleanup", &group.to_string()])
            .arg(folder)
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map(Self)
    }

    /// Waiting for a child closes its input.
    pub async fn finish(mut self) {
        let _ = self.0.wait().await;
    }
}
