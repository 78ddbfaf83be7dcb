//! The source root of this process, and the folders that it serves.

use std::{
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use url::Url;

use crate::{Finder, Folder, SourceFile, folder::is_page};

pub struct Sources {
    /// Canonical.
    root: PathBuf,
    folders: Mutex<Vec<Arc<Folder>>>,
}

pub struct Served {
    pub folder: Arc<Folder>,
    /// Set if one file was asked for.
    pub page: Option<Url>,
}

impl Sources {
    pub fn new(root: &Path) -> io::Result<Self> {
        let root = dunce::canonicalize(root)?;
        if !root.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        Ok(Self { root, folders: Mutex::default() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn holds(&self, path: &Path) -> bool {
        dunce::canonicalize(path).is_ok_and(|real| real.starts_with(&self.root))
    }

    pub fn finder(&self) -> Finder {
        Finder::new(self.root.clone())
    }

    /// Serves a folder, or the folder of an HTML file.
    pub fn serve(&self, path: &Path) -> io::Result<Served> {
        let real = dunce::canonicalize(path)?;
        let file = real.is_file().then_some(real.as_path());
        if file.is_some_and(|file| !is_page(file)) {
            return Err(io::Error::other("it is neither a folder nor an HTML file"));
        }
        let path = file.and_then(Path::parent).unwrap_or(&real);
        let mut folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = match folders.iter().find(|folder| folder.path == path) {
            Some(folder) => folder.clone(),
            None => folders.push_mut(Folder::serve(path.to_owned())?).clone(),
        };
        Ok(Served { page: file.map(|file| folder.address_of(file)), folder })
    }

    pub fn serves(&self, address: &str) -> bool {
        self.folder_of(address).is_some()
    }

    /// The file that an address of a served folder gives, if that lies under the root.
    pub fn served_file(&self, address: &str) -> Option<SourceFile> {
        let (folder, address) = self.folder_of(address)?;
        SourceFile::read(&self.root, &folder.page_at(address.path())?)
    }

    fn folder_of(&self, address: &str) -> Option<(Arc<Folder>, Url)> {
        let address = Url::parse(address).ok()?;
        let folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        Some((folders.iter().find(|folder| folder.address.origin() == address.origin())?.clone(), address))
    }
}
