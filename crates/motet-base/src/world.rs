//! Everything outside the program that a job can see.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use crate::{Diagnostic, Disk, FileId, Files, Limits, Location, MemoryFiles, Result, Source, Span};

/// The files, the limits, and every text read so far, so that any span can be shown.
pub struct World {
    pub files: Box<dyn Files>,
    pub limits: Limits,
    sources: RwLock<Vec<Arc<Source>>>,
}

impl World {
    pub fn new(files: impl Files + 'static, limits: Limits) -> Self {
        World { files: Box::new(files), limits, sources: RwLock::default() }
    }

    /// A world of other files, in which the spans that this one has given so far keep their meaning.
    pub fn fork(&self, files: impl Files + 'static, limits: Limits) -> Self {
        let sources = self.sources.read().unwrap_or_else(PoisonError::into_inner).clone();
        World { sources: RwLock::new(sources), ..Self::new(files, limits) }
    }

    pub fn on_disk() -> Self {
        Self::new(Disk, Limits::default())
    }

    /// A world of these paths and texts alone.
    pub fn in_memory<'a>(texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut files = MemoryFiles::default();
        texts.into_iter().for_each(|(path, text)| files.insert(path, text));
        Self::new(files, Limits::default())
    }

    /// A file's bytes. The error has no span: [`Diagnostic::or_at`] adds the place that named the file.
    pub fn read_bytes(&self, path: &Path) -> Result<Vec<u8>> {
        let cannot = |why: &str| Diagnostic::plain(format!("cannot read `{}`: {why}", path.display()));
        match self.files.read(path) {
            Ok(bytes) if bytes.len() < i32::MAX as usize / 2 => Ok(bytes),
            Ok(_) => Err(cannot("it is larger than 1 GB")),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                let siblings = path.parent().and_then(|dir| self.files.list(dir).ok()).unwrap_or_default();
                let names = siblings.iter().filter_map(|sibling| sibling.file_name()?.to_str());
                Err(cannot("there is no such file")
                    .suggesting(&path.file_name().unwrap_or_default().to_string_lossy(), names))
            }
            Err(error) => Err(cannot(&error.to_string())),
        }
    }

    /// Reads a text file, in UTF-8 unless a byte order mark says otherwise. Stray bytes become U+FFFD, as in Java.
    pub fn read(&self, path: &Path) -> Result<Arc<Source>> {
        Ok(self.add(path, encoding_rs::UTF_8.decode(&self.read_bytes(path)?).0))
    }

    /// Registers a text that was decoded elsewhere, or that comes from no file.
    pub fn add(&self, path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Source> {
        self.register(path.into(), text.into(), None)
    }

    /// Registers a text that stands, perhaps escaped, at `place`. Its spans are reported there.
    pub fn embed(&self, place: Span, text: impl Into<String>) -> Arc<Source> {
        let host = self.source(place.file);
        let path = host.as_ref().map_or_else(|| "<built in>".into(), |host| host.path.clone());
        self.register(path, text.into(), host.map(|_| place))
    }

    fn register(&self, path: PathBuf, text: String, embedded_at: Option<Span>) -> Arc<Source> {
        let mut sources = self.sources.write().unwrap_or_else(PoisonError::into_inner);
        let source = Arc::new(Source::new(FileId(sources.len() as u32), path, text, embedded_at));
        sources.push(source.clone());
        source
    }

    pub fn source(&self, file: FileId) -> Option<Arc<Source>> {
        self.sources.read().unwrap_or_else(PoisonError::into_inner).get(file.0 as usize).cloned()
    }

    /// The file that was read last.
    pub fn last_read(&self) -> Option<PathBuf> {
        self.sources.read().unwrap_or_else(PoisonError::into_inner).last().map(|source| source.path.clone())
    }

    /// The span itself, or for one in an embedded text, the place of that text in its file.
    pub fn outermost(&self, span: Span) -> Span {
        self.source(span.file).and_then(|source| source.embedded_at).map_or(span, |place| self.outermost(place))
    }

    /// Where a span starts.
    pub fn location(&self, span: Span) -> Option<Location> {
        let span = self.outermost(span);
        Some(self.source(span.file)?.location(span.start as usize))
    }

    /// The text of a span.
    pub fn text(&self, span: Span) -> String {
        self.source(span.file).map(|source| source.slice(span).to_owned()).unwrap_or_default()
    }
}
