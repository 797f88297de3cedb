//! Between paths and the URIs that model files hold.

use std::path::{Path, PathBuf};

use motet_base::normalize;
use motet_model::percent::{decode, encode};
use percent_encoding::{AsciiSet, CONTROLS};

/// What a path cannot hold as it is. With a colon, its start would read as a scheme.
const IN_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'?').add(b':').add(b'"').add(b'<').add(b'>');

/// The file that a URI without fragment means in the file `from`, if it is a path or a `file:` URI.
pub(crate) fn to_path(uri: &str, from: &Path) -> Option<PathBuf> {
    let path = match uri.split_once(':').filter(|(scheme, _)| !scheme.contains('/')) {
        Some(("file", path)) => without_slash_before_drive(path.strip_prefix("//").unwrap_or(path)),
        Some(_) => return None,
        None => uri,
    };
    Some(normalize(&from.parent().unwrap_or(Path::new("")).join(&*decode(path))))
}

/// A URI has `/C:/a` for what Windows calls `C:/a`.
fn without_slash_before_drive(path: &str) -> &str {
    path.strip_prefix('/').filter(|rest| Path::new(rest).is_absolute()).unwrap_or(path)
}

/// The URI by which the file `from` refers to the file `to`. Without `from`, it starts at the current folder.
pub fn relative(to: &Path, from: Option<&Path>) -> String {
    let absolute = |path: &Path| normalize(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    let from = absolute(from.unwrap_or(Path::new("here")));
    let to = absolute(to);
    if to.components().next() != from.components().next() {
        // No relative path leads to another drive.
        return format!("file:/{}", encode(&to.to_string_lossy().replace('\\', "/"), IN_PATH).replacen("%3A", ":", 1));
    }
    let path = pathdiff::diff_paths(&to, from.parent().unwrap_or(&from)).unwrap_or(to);
    let segments: Vec<_> = path.iter().map(|segment| encode(&segment.to_string_lossy(), IN_PATH)).collect();
    segments.join("/")
}
