//! Spares a page its scan when all that decides the result is as it was. The page is still loaded, to learn that.
//! Any doubt or trouble here is a miss, never a failure.

mod inputs;
mod store;

use std::{fs, io, path::Path, sync::Arc, time::Duration};

use a11yfarm_browser::{Answer, Error, Page, Ready, Result};
use a11yfarm_proto::{AnalyzeRequest, AnalyzeResponse, GapKind, Policy};
use a11yfarm_site::secret::masked;
use futures::{StreamExt, TryStreamExt, stream};
use ring::digest::{Context, SHA256};
use tokio::{
    sync::OnceCell,
    task::spawn_blocking,
    time::{sleep, timeout},
};

use crate::{
    axe::Engine,
    landing::Link,
    redact::Redactor,
    scanner::{Scanner, Within},
    scene::Bundle,
    stages::CAPTURE_FAILED,
};
use inputs::{Received, StorageCleaner};
use store::{Entry, Store};

/// For a page's last requests to end, and for all to be read.
const READING_LIMIT: Duration = Duration::from_secs(5);
/// For asking again for what the page asked for only as it was scanned.
const ASKING_LIMIT: Duration = Duration::from_secs(10);
const ASKED_AT_ONCE: usize = 6;
/// Between looks at a DOM that differs though every response is the same.
const DOM_PAUSES_MS: [u64; 3] = [100, 200, 400];
/// With any other, a second scan might see more.
const LASTING_GAPS: [GapKind; 5] = [
    GapKind::EmbeddedPage,
    GapKind::ClosedShadowRoot,
    GapKind::FindingsOmitted,
    GapKind::UnseenContent,
    GapKind::BehindDialog,
];

type Digest = Vec<u8>;

fn digest_of<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Digest {
    let mut context = Context::new(&SHA256);
    for part in parts {
        context.update(&(part.len() as u64).to_le_bytes());
        context.update(part);
    }
    context.finish().as_ref().to_vec()
}

fn miss<T>(why: &str) -> Result<T> {
    Err(Error::Refused(why.to_owned()))
}

async fn within<T>(limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(limit, work).await.unwrap_or_else(|_| miss("a request or the page did not answer in time"))
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> Result<T> {
    let done = spawn_blocking(work).await.map_err(io::Error::other).flatten();
    done.map_err(|error| Error::Refused(error.to_string()))
}

pub struct Cache {
    store: Arc<Store>,
    /// Two builds may have the same version number.
    program: OnceCell<Digest>,
}

impl Cache {
    pub fn open(folder: &Path) -> io::Result<Self> {
        Ok(Self { store: Arc::new(Store::open(folder)?), program: OnceCell::new() })
    }

    async fn program(&self) -> Result<&Digest> {
        let read = || Ok(digest_of([&fs::read(std::env::current_exe()?)?[..], Bundle::Scan.script().0.as_bytes()]));
        self.program.get_or_try_init(|| off_thread(read)).await
    }
}

/// One page's use of the cache.
pub struct Lookup<'a> {
    cache: &'a Cache,
    scanner: &'a Scanner,
    page: &'a Page,
    storage: StorageCleaner,
    /// Filled as the visit goes.
    entry: Entry,
    /// The number of the document that `entry` describes, once it does.
    document: Option<u32>,
}

impl<'a> Lookup<'a> {
    /// Before the page is opened. None where a result also rests on presses, on other pages or on a model.
    pub fn begin(
        scanner: &'a Scanner,
        page: &'a Page,
        (request, policy): (&AnalyzeRequest, &Policy),
        within: &Within,
    ) -> Option<Self> {
        let presses = request.explore() || !request.igt_tools.is_empty() || policy.audit_type.is_some();
        let is_plain = !presses && policy.model.is_none() && !request.read() && !request.sketch();
        let cache = scanner.cache.as_ref().filter(|_| is_plain && !page.is_attached())?;
        page.record_traffic();
        let entry = Entry { key: inputs::of_options(scanner, request, policy, within), ..Entry::default() };
        Some(Self { cache, scanner, page, storage: StorageCleaner::new(request, within.login), entry, document: None })
    }

    /// Once the page has settled: the earlier result and links, if they still hold.
    pub async fn find(
        &mut self,
        ready: &Ready,
        engine: &Engine,
        redactor: &Redactor,
    ) -> Option<(AnalyzeResponse, Vec<Link>)> {
        let found = async {
            if let Some(why) = ready.unsettled.first() {
                return miss(why);
            }
            let (axe_core, browser) = (engine.source.as_bytes(), self.page.browser_version().as_bytes());
            self.entry.tools = digest_of([self.cache.program().await?, axe_core, browser]);
            self.describe(redactor).await?;
            let (store, key) = (self.cache.store.clone(), self.entry.key.clone());
            let Some(earlier) = off_thread(move || Ok(store.read(&key))).await? else {
                return miss("the cache has no sound entry for its address and options");
            };
            self.compare(&earlier, redactor).await?;
            let Ok(links) = serde_json::from_slice(&earlier.links) else { return miss("its entry is damaged") };
            Ok((earlier.analysis, links))
        };
        found.await.inspect_err(|why| self.tell("not reused", why, redactor)).ok()
    }

    /// If it fails, some responses are unaccounted for, and the page cannot be kept.
    async fn describe(&mut self, redactor: &Redactor) -> Result<()> {
        let document = self.document.take().unwrap_or(self.page.document().number);
        let received = within(READING_LIMIT, inputs::of_traffic(self.page, redactor)).await?;
        self.entry.receive(received);
        self.entry.doms = vec![within(READING_LIMIT, inputs::of_dom(self.page, redactor, &self.storage)).await?];
        self.document = Some(document);
        Ok(())
    }

    pub fn note_sources(&mut self, names_sources: bool) {
        self.entry.names_sources = names_sources;
    }

    /// Once axe-core has run.
    pub async fn note_dom(&mut self, redactor: &Redactor) {
        if self.document.is_some() {
            self.entry.doms.extend(within(READING_LIMIT, inputs::of_dom(self.page, redactor, &self.storage)).await);
        }
    }

    async fn compare(&mut self, earlier: &Entry, redactor: &Redactor) -> Result<()> {
        if earlier.tools != self.entry.tools {
            return miss("a11yfarm, axe-core or the browser has changed");
        }
        // A page that has settled may yet take away the marks of its opening transitions.
        let mut pauses = DOM_PAUSES_MS.into_iter().map(Duration::from_millis);
        loop {
            if let Some(new) = self.entry.received.iter().find(|one| !one.is_among(&earlier.received)) {
                let what = new.url.as_deref().unwrap_or("the answer to a POST, to a redirect or to a secret address");
                return miss(&format!("{what} is new or has changed"));
            }
            match pauses.next() {
                _ if earlier.doms.contains(&self.entry.doms[0]) => break,
                Some(pause) => sleep(pause).await,
                None => return miss("its DOM, its cookies or its storage has changed"),
            }
            self.describe(redactor).await?;
        }
        if earlier.sources != inputs::of_sources(earlier, self.scanner.sources.as_deref()) {
            return miss("the source root, or a file that its findings name, has changed");
        }
        // Scrolling, focusing and resizing brought these in.
        let late = earlier.received.iter().filter(|one| !one.is_among(&self.entry.received));
        let checks: Vec<_> = late.map(|one| self.check_again(one, redactor)).collect();
        within(ASKING_LIMIT, stream::iter(checks).buffer_unordered(ASKED_AT_ONCE).try_collect()).await
    }

    async fn check_again(&self, earlier: &Received, redactor: &Redactor) -> Result<()> {
        let Some(url) = &earlier.url else { return miss("it had made a request that cannot be repeated for it") };
        let answer = inputs::of_answer(self.page.ask_again(url, earlier.is_data).await?, earlier.is_data, redactor);
        if answer == earlier.answer || Some(&answer) == earlier.repeated.as_ref() {
            Ok(())
        } else {
            miss(&format!("{url} has changed, or answers otherwise without the page's headers"))
        }
    }

    /// Once the page has been scanned, and while it is still there: notes what it has received meanwhile.
    pub async fn close(mut self, links: &[Link], redactor: &Redactor) -> Option<Self> {
        let document = self.document?;
        let noted = async {
            if self.page.document().number != document {
                return miss("it moved on by itself");
            }
            if !links.iter().all(|link| inputs::is_public(&link.url, redactor)) {
                return miss("one of its links may hold a secret");
            }
            let links = serde_json::to_string(links).unwrap_or_default();
            let mut clean = links.clone();
            redactor.text(&mut clean);
            if clean != links {
                return miss("one of its links is named by a secret");
            }
            Ok((within(READING_LIMIT, inputs::of_traffic(self.page, redactor)).await?, links))
        };
        let (late, links) = noted.await.inspect_err(|why| self.tell("not kept", why, redactor)).ok()?;
        // The page asks for these by itself as it loads, so their addresses need not be kept.
        self.entry.received.iter_mut().filter(|one| one.is_data).for_each(|one| one.url = None);
        let late = late.into_iter().filter(|one| !one.is_among(&self.entry.received));
        let repeats: Vec<_> = late.map(|one| self.with_repeat(one, redactor)).collect();
        let late = timeout(ASKING_LIMIT, stream::iter(repeats).buffered(ASKED_AT_ONCE).collect()).await.ok()?;
        self.entry.receive(late);
        self.entry.links = links.into_bytes();
        Some(self)
    }

    /// A server may give an image in another format when it is asked again, such as JPEG for WebP.
    async fn with_repeat(&self, one: Received, redactor: &Redactor) -> Received {
        let Some(url) = one.url.as_ref().filter(|_| one.is_image) else { return one };
        let again = self.page.ask_again(url, false).await.ok().filter(Answer::is_image);
        Received { repeated: again.map(|again| inputs::of_answer(again, false, redactor)), ..one }
    }

    /// `analysis` must hold no secret any more.
    pub async fn keep(self, analysis: &AnalyzeResponse) {
        let gap = analysis.gaps.iter().find(|gap| !LASTING_GAPS.contains(&gap.kind())).map(|gap| &gap.message);
        if let Some(why) = gap.or(analysis.messages.iter().find(|message| message.starts_with(CAPTURE_FAILED))) {
            return tracing::info!(url = masked(&analysis.page_url), why = masked(why), "not kept");
        }
        let (store, sources) = (self.cache.store.clone(), self.scanner.sources.clone());
        let entry = Entry { analysis: analysis.clone(), ..self.entry };
        let write = move || store.write(&Entry { sources: inputs::of_sources(&entry, sources.as_deref()), ..entry });
        if let Err(error) = off_thread(write).await {
            tracing::warn!(%error, "a page could not be written to the cache");
        }
    }

    fn tell(&self, what: &str, why: &Error, redactor: &Redactor) {
        let mut url = self.page.url();
        redactor.address(&mut url);
        tracing::info!(url = masked(&url), %why, "{what}");
    }
}
