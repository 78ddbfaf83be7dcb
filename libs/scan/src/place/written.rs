//! Where elements are written: in the file of a served folder, or in the code of a development build.

use std::{collections::HashMap, sync::Arc};

use a11yfarm_browser::{LoadedScript, Result};
use a11yfarm_proto::Location;
use a11yfarm_source::{Claim, Finder, SourceMap, Sources, Verdict, is_library, shared_ending, with_offsets};
use serde::Deserialize;
use serde_json::json;

use crate::scene::{Bundle, Frame, calls};

calls! {
    present_paths = "presentPaths"(selectors: &[Vec<String>]) -> Vec<Vec<String>>;
    offsets_in_file = "offsetsInFile"(selectors: &[Vec<String>], marked: String) -> Vec<Option<usize>>;
}

pub struct Written<'a> {
    pub sources: &'a Sources,
    pub finder: Finder,
    pub has_met_sources: bool,
    /// By the path to their frame.
    scripts: HashMap<Vec<String>, Vec<LoadedScript>>,
    /// By the script's address.
    maps: HashMap<String, Option<Arc<SourceMap>>>,
    verdicts: HashMap<Claim, Verdict>,
}

/// The map that a script or a style sheet at `address` names.
pub async fn read_map(frame: &Frame, address: &str, map_url: &str) -> Option<SourceMap> {
    let (json, address) = (frame.world.read_beside(address, map_url).await.ok()?, address.to_owned());
    tokio::task::spawn_blocking(move || SourceMap::parse(&json, &address)).await.ok()?
}

impl<'a> Written<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let (scripts, maps, verdicts) = Default::default();
        Self { sources, finder: sources.finder(), has_met_sources: false, scripts, maps, verdicts }
    }

    /// In the order of the selectors.
    pub async fn locate(&mut self, frame: &Frame, selectors: &[Vec<String>]) -> Result<Vec<Option<Location>>> {
        let paths = frame.present_paths(selectors).await?;
        let ask = format!("{}.claimsOf({})", Bundle::Origins.script().expression(), json!(paths));
        // The page's own scripts can break this, or make it say anything.
        let said = frame.world.evaluate_as_page(&frame.document().await?, &ask).await.unwrap_or_default();
        let mut locations = vec![None; selectors.len()];
        for (location, chain) in locations.iter_mut().zip(said.as_array().into_iter().flatten()) {
            *location = self.follow(frame, Vec::deserialize(chain).unwrap_or_default()).await?;
        }
        let address = frame.served_from().await?;
        self.has_met_sources |= !self.verdicts.is_empty() || self.sources.serves(&address);
        if let Some(file) = self.sources.served_file(&address) {
            let offsets = frame.offsets_in_file(selectors, with_offsets(&file.text)).await?;
            for (location, offset) in locations.iter_mut().zip(offsets).filter(|(location, _)| location.is_none()) {
                *location = offset.map(|offset| file.at(offset));
            }
        }
        Ok(locations)
    }

    async fn follow(&mut self, frame: &Frame, chain: Vec<Claim>) -> Result<Option<Location>> {
        for claim in chain {
            // A page chooses how much there is to check, so the time limit must get its turn.
            tokio::task::yield_now().await;
            let verdict = match self.verdicts.get(&claim) {
                Some(verdict) => verdict.clone(),
                None => self.judge(frame, &claim).await?,
            };
            self.verdicts.insert(claim, verdict.clone());
            match verdict {
                Verdict::Here(location) => return Ok(Some(location)),
                Verdict::InLibrary => {}
                Verdict::Unknown => break,
            }
        }
        Ok(None)
    }

    async fn judge(&mut self, frame: &Frame, claim: &Claim) -> Result<Verdict> {
        let file = match claim {
            Claim::Call { url, at, owners } => {
                let map = self.map_of(frame, url).await?;
                let (line, column) = (at.line.saturating_sub(1), at.column.saturating_sub(1));
                let original = map.as_ref().and_then(|map| map.original(line, column));
                return Ok(original.map_or(Verdict::Unknown, |original| self.finder.judge_mapped(&original, owners)));
            }
            Claim::Jsx { file, .. } | Claim::Tag { file, .. } | Claim::Template { file, .. } => file,
        };
        if is_library(file) {
            return Ok(Verdict::InLibrary);
        }
        for url in self.scripts_made_from(frame, file).await? {
            let Some(map) = self.map_of(frame, &url).await? else { continue };
            let Some(text) = map.text_of(file) else { continue };
            if let Claim::Jsx { at, owners, .. } = claim
                && let Ok(generated) = frame.world.read_beside(&url, &url).await
                && let Some(original) = map.original_of_note(&String::from_utf8_lossy(&generated), *at)
            {
                return Ok(self.finder.judge_mapped(&original, owners));
            }
            return Ok(self.finder.judge_named(claim, Some(text)));
        }
        Ok(self.finder.judge_named(claim, None))
    }

    async fn scripts(&mut self, frame: &Frame) -> Result<&[LoadedScript]> {
        if !self.scripts.contains_key(&frame.selector) {
            let mut scripts = frame.world.mapped_scripts().await?;
            scripts.retain(|script| !is_library(&script.url));
            self.scripts.insert(frame.selector.clone(), scripts);
        }
        Ok(&self.scripts[&frame.selector])
    }

    /// A development server has a script for each file. The latest of those whose address is the most like its path.
    async fn scripts_made_from(&mut self, frame: &Frame, file: &str) -> Result<Vec<String>> {
        let scripts = self.scripts(frame).await?;
        // A component's styles come as a script of the same name.
        let scripts = scripts.iter().filter(|script| !script.url.contains("type=style"));
        let best = scripts.clone().map(|script| shared_ending(&script.url, file)).max().unwrap_or_default().max(1);
        let alike = scripts.rev().filter(|script| shared_ending(&script.url, file) == best);
        Ok(alike.map(|script| script.url.clone()).collect())
    }

    async fn map_of(&mut self, frame: &Frame, url: &str) -> Result<Option<Arc<SourceMap>>> {
        if !self.maps.contains_key(url) {
            let map = match self.scripts(frame).await?.iter().rfind(|script| script.url == url) {
                Some(script) => read_map(frame, url, &script.map_url).await,
                None => None,
            };
            self.maps.insert(url.to_owned(), map.map(Arc::new));
        }
        Ok(self.maps[url].clone())
    }
}
