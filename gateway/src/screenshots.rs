//! Saves a screenshot on the machine of the face that the caller talks to.

use std::{
    fs,
    io::{self, Write},
    path::{Component, Path, PathBuf},
};

use a11yfarm_proto::{AnalyzeResponse, Failure, Result, ScreenshotOptions};

#[derive(Clone)]
pub struct Screenshots {
    dir: PathBuf,
    /// Set for a caller on the network, who may write nowhere but in this folder of `dir`.
    organisation: Option<String>,
}

impl Screenshots {
    /// For this machine's own user.
    pub fn anywhere(dir: Option<PathBuf>) -> Self {
        Self { dir: dir.unwrap_or_else(std::env::temp_dir), organisation: None }
    }

    pub fn confined(dir: Option<PathBuf>, organisation: &str) -> Self {
        let dir = dir.unwrap_or_else(|| std::env::temp_dir().join("a11yfarm.screenshots"));
        Self { dir, organisation: Some(organisation.to_owned()) }
    }

    pub(crate) fn own_folder(&self) -> PathBuf {
        self.dir.join(self.organisation.as_deref().unwrap_or_default())
    }

    /// The file or folder that `options` ask for, checked before any work is done.
    pub(crate) fn destination(&self, options: &ScreenshotOptions) -> Result<Option<PathBuf>> {
        let Some(asked) = options.save_to.as_ref().map(Path::new) else {
            return Ok(options.save().then(|| self.own_folder().join("")));
        };
        if self.organisation.is_none() || asked.is_relative() {
            return Ok(Some(asked.to_owned()));
        }
        let inside = asked.strip_prefix(self.own_folder()).or_else(|_| asked.strip_prefix(&self.dir)).ok();
        match inside.filter(|inside| inside.components().all(|part| matches!(part, Component::Normal(_)))) {
            Some(inside) if options.save_to().ends_with('/') => Ok(Some(self.own_folder().join(inside).join(""))),
            Some(inside) => Ok(Some(self.own_folder().join(inside))),
            None => Err(Failure::invalid(
                "screenshot.saveTo",
                format!(
                    "this gateway writes only beneath {} (AXE_SCREENSHOT_DIR). To save on your own machine, \
                     connect through `a11yfarm mcp` with AXE_SERVER_URL",
                    self.own_folder().display()
                ),
            )),
        }
    }

    /// Writes the file of a scan that succeeded, and says what happened. It blocks.
    pub(crate) fn deliver(&self, options: &ScreenshotOptions, response: &mut AnalyzeResponse) {
        let Some(screenshot) = &mut response.screenshot else { return };
        let is_inline = options.inline.unwrap_or(true);
        let Ok(Some(mut path)) = self.destination(options) else {
            let ignored = "screenshot.inline: false was ignored, since it needs save or saveTo.";
            return response.messages.extend((!is_inline).then(|| ignored.to_owned()));
        };
        if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            path.push(format!("a11yfarm-{}.{}", uuid::Uuid::new_v4().simple(), screenshot.extension()));
        }
        match self.write(&path, &screenshot.data) {
            Ok(()) => {
                response.messages.push(format!("Screenshot saved to {}", path.display()));
                screenshot.saved_to = Some(path.display().to_string());
                if !is_inline {
                    screenshot.data.clear();
                }
            }
            Err(error) => response.messages.push(format!("Screenshot save failed: {}: {error}", path.display())),
        }
    }

    fn write(&self, path: &Path, image: &[u8]) -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        if self.organisation.is_none() {
            return fs::create_dir_all(folder).and_then(|()| fs::write(path, image));
        }
        fs::create_dir_all(self.own_folder())?;
        let deepest = folder.ancestors().find_map(|ancestor| ancestor.canonicalize().ok()).unwrap_or_default();
        if !deepest.starts_with(self.own_folder().canonicalize()?) {
            return Err(io::Error::other("a link leads out of the organisation's folder"));
        }
        fs::create_dir_all(folder)?;
        // Renaming replaces a link instead of following it.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(image)?;
        file.persist(path).map(drop).map_err(io::Error::from)
    }
}
