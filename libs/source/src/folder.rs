//! A built site, served on loopback as a static host would: clean addresses, and a fallback for an application's routes.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io,
    net::{Ipv4Addr, SocketAddr},
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use percent_encoding::percent_decode_str;
use tokio::net::TcpListener;
use tower::ServiceExt;
use tower_http::services::ServeFile;
use url::Url;
use walkdir::WalkDir;

const MAX_FILES: usize = 500_000;
const INDEX: &str = "index.html";
/// What an application's routes get, the first that is there.
const FALLBACKS: [&str; 2] = ["200.html", INDEX];

pub struct Folder {
    /// Canonical.
    pub(crate) path: PathBuf,
    pub address: Url,
}

pub(crate) fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|end| ["html", "htm", "xhtml"].iter().any(|it| end.eq_ignore_ascii_case(it)))
}

/// A project keeps its secrets and its history under such names.
fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") && name != ".well-known"
}

/// The same each time, so that a cache knows the folder's pages again. Linux hands out no port this high by itself.
fn usual_port(folder: &Path) -> u16 {
    61_000 + (BuildHasherDefault::<DefaultHasher>::new().hash_one(folder) % 4500) as u16
}

impl Folder {
    /// Until the process ends.
    pub(crate) fn serve(path: PathBuf) -> io::Result<Arc<Self>> {
        let choices = [usual_port(&path), 0].map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        let listener = std::net::TcpListener::bind(&choices[..])?;
        listener.set_nonblocking(true)?;
        let address = Url::parse(&format!("http://{}/", listener.local_addr()?)).map_err(io::Error::other)?;
        let folder = Arc::new(Self { path, address });
        let router = Router::new().fallback(answer).with_state(folder.clone());
        tokio::spawn(axum::serve(TcpListener::from_std(listener)?, router).into_future());
        Ok(folder)
    }

    /// The address of each HTML file, a folder's own page first.
    pub fn pages(&self) -> io::Result<Vec<Url>> {
        let entries = WalkDir::new(&self.path)
            .sort_by_key(|entry| (entry.file_name() != INDEX, entry.file_name().to_owned()))
            .into_iter()
            .filter_entry(|it| it.depth() == 0 || !(is_hidden(it.file_name()) || it.file_name() == "node_modules"));
        let mut files: Vec<_> = entries.flatten().map(walkdir::DirEntry::into_path).take(MAX_FILES + 1).collect();
        if files.len() > MAX_FILES {
            return Err(io::Error::other(format!(
                "it holds over {MAX_FILES} files: give the folder of the built site"
            )));
        }
        files.retain(|file| is_page(file) && self.own_file(file).is_some());
        Ok(files.iter().map(|file| self.address_of(file)).collect())
    }

    pub fn has_index(&self) -> bool {
        self.named_file("/").is_some()
    }

    /// Whether its first page is a shell, whose links only a script makes.
    pub fn is_application(&self) -> bool {
        let index = self.own_file(&self.path.join(INDEX)).and_then(|index| std::fs::read(index).ok());
        let html = String::from_utf8_lossy(&index.unwrap_or_default()).to_lowercase();
        html.contains("<script") && !html.contains("<a ")
    }

    /// Without `index.html` or `.html`, unless that would name another file.
    pub(crate) fn address_of(&self, file: &Path) -> Url {
        let with_names = |path: &Path, last: Option<&str>| {
            let mut address = self.address.clone();
            if let (Ok(mut segments), Ok(inside)) = (address.path_segments_mut(), path.strip_prefix(&self.path)) {
                segments.pop_if_empty().extend(inside.iter().map(|name| name.to_string_lossy())).extend(last);
            }
            address
        };
        let clean = match file.parent().filter(|_| file.ends_with(INDEX)) {
            Some(folder) => with_names(folder, Some("")),
            None => with_names(&file.with_extension(""), None),
        };
        if self.named_file(clean.path()).is_some_and(|named| named == file) { clean } else { with_names(file, None) }
    }

    /// The file that a visit to this path of an address shows.
    pub(crate) fn page_at(&self, path: &str) -> Option<PathBuf> {
        let is_route = !path.rsplit('/').next().unwrap_or_default().contains('.');
        let fallback = || FALLBACKS.iter().find_map(|name| self.own_file(&self.path.join(name)));
        self.named_file(path).or_else(|| fallback().filter(|_| is_route))
    }

    fn named_file(&self, path: &str) -> Option<PathBuf> {
        let decoded = percent_decode_str(path).decode_utf8().ok()?;
        let inside = Path::new(decoded.trim_start_matches('/'));
        if !inside.components().all(|part| matches!(part, Component::Normal(name) if !is_hidden(name))) {
            return None;
        }
        let named: PathBuf = self.path.components().chain(inside.components()).collect();
        let (with_ending, index) = (named.with_added_extension("html"), named.join(INDEX));
        let candidates = if path.ends_with('/') { vec![index, with_ending] } else { vec![named, with_ending, index] };
        candidates.iter().find_map(|file| self.own_file(file))
    }

    /// None if a link leads out of the folder, or to what it hides.
    fn own_file(&self, file: &Path) -> Option<PathBuf> {
        let real = dunce::canonicalize(file).ok()?;
        let is_shown = !real.strip_prefix(&self.path).ok()?.iter().any(is_hidden);
        (is_shown && real.is_file()).then(|| file.to_owned())
    }
}

async fn answer(State(folder): State<Arc<Folder>>, request: Request) -> Response {
    let headers = request.headers();
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    // A site in someone's browser could otherwise read the folder, under a name of its own that leads here.
    if header(header::HOST) != folder.address.authority() {
        return StatusCode::MISDIRECTED_REQUEST.into_response();
    }
    let (path, is_visit) = (request.uri().path(), header(header::ACCEPT).contains("text/html"));
    let named = folder.named_file(path);
    // One address for each page, so that it is scanned once and its relative links start from the right folder.
    // A story keeps the address that a running Storybook gives it.
    let is_story = path.ends_with("/iframe.html") && request.uri().query().is_some();
    let clean =
        named.as_deref().filter(|file| is_visit && is_page(file) && !is_story).map(|file| folder.address_of(file));
    if let Some(mut clean) = clean.filter(|clean| percent_decode_str(clean.path()).ne(percent_decode_str(path))) {
        clean.set_query(request.uri().query());
        return Redirect::temporary(clean.as_str()).into_response();
    }
    let Some(file) = named.or_else(|| folder.page_at(path).filter(|_| is_visit)) else {
        return (StatusCode::NOT_FOUND, "Not found").into_response();
    };
    let Ok(mut response) = ServeFile::new(file).oneshot(request).await;
    // The next scan must see the next build.
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.into_response()
}
