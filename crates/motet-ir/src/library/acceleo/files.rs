//! `[file]` and `[protected]`.
//!
//! A block is lowered to `if OPEN(…) then CLOSE(…, text)`. A mode is `overwrite`, `create`, `append`, or `appendLine`,
//! which writes a line break first if the file is there.

use std::borrow::Cow;

use ecow::EcoString;
use motet_base::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::areas::Areas;
use super::charset::Charset;
use super::text::{string, swallow};
use crate::library::java::utf16;
use crate::library::ocl::strings::texts;
use crate::{Fault, FaultKind, Kinds, Op, Outcome, Runtime, Value};

pub const OVERWRITE: &str = "overwrite";
pub const CREATE: &str = "create";
pub const APPEND: &str = "append";
pub const APPEND_LINE: &str = "appendLine";

/// Takes a path, a mode, a charset or null, and the suffix of the file that lost areas go to. Whether to go on.
pub static OPEN: Op = Op::changes("acceleo::openFile", &[Kinds::STR, Kinds::STR, Kinds::ANY, Kinds::STR], open);

/// Takes the path, the mode and the text of the file that was opened last, and writes it. It gives the empty string.
pub static CLOSE: Op = Op::changes("acceleo::closeFile", &[Kinds::STR, Kinds::STR, Kinds::STR], close);

/// Takes an id. Where the old file has that area, it gives a token that `CLOSE` turns into it, and otherwise null.
pub static AREA: Op = Op::changes("acceleo::area", &[Kinds::STR], |rt, args| {
    let id = string(rt, &args[0])?;
    Ok(rt.state::<Files>().open.last_mut().and_then(|file| file.areas.claim(id)).into())
});

/// As `AREA`, but it is an error outside a file, or for an id that the file has already.
pub static UNIQUE_AREA: Op = Op::changes("acceleo::uniqueArea", &[Kinds::STR], |rt, args| {
    let id = string(rt, &args[0])?;
    match rt.state::<Files>().open.last_mut().map(|file| file.ids.insert(id.into())) {
        None => Err(Fault::error(format!("the protected area `{id}` stands in no `[file]`"))),
        Some(false) => Err(Fault::error(format!("the file has two protected areas `{id}`"))),
        Some(true) => (AREA.run)(rt, args),
    }
});

/// A file's name as Acceleo 3 takes it: trimmed, and under the output folder even if it starts with a slash.
pub static NAME: Op = Op::pure("acceleo::fileName", &[Kinds::STR], |rt, args| {
    let name = args[0].as_str().ok_or_else(|| rt.mismatch("a file's name", &args[0]))?;
    Ok(utf16::trim(name).trim_start_matches(['/', '\\']).into())
});

/// Takes the text of Acceleo 3's file `stdout`, and gives the empty string.
pub static PRINT: Op = Op::changes("acceleo::print", &[Kinds::STR], |rt, args| {
    rt.print(string(rt, &args[0])?);
    Ok("".into())
});

#[derive(Default)]
struct Files {
    /// The blocks under way, innermost last.
    open: Vec<Open>,
    /// The files that hold nothing from before this run.
    written: FxHashSet<EcoString>,
    /// The files that were last appended to, which the next block need not read again.
    growing: FxHashMap<EcoString, Areas>,
}

struct Open {
    path: EcoString,
    exists: bool,
    areas: Areas,
    lost_suffix: EcoString,
    ids: FxHashSet<EcoString>,
}

fn open(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    let path = args[0].as_str().ok_or_else(|| rt.mismatch("a file's name", &args[0]))?;
    if path.is_empty() {
        return Err(Fault::error("the file's name is empty"));
    }
    let (mode, lost_suffix) = (string(rt, &args[1])?, string(rt, &args[3])?.into());
    let charset = args[2].as_str().map_or_else(Charset::default, |name| {
        Charset::named(name).unwrap_or_else(|| {
            swallow(rt, Diagnostic::plain(format!("there is no charset `{name}`")), "writes UTF-8");
            Charset::default()
        })
    });
    let growing = rt.state::<Files>().growing.remove(path).filter(|known| appends(mode) && known.charset == charset);
    let areas = match growing {
        Some(areas) => Some(areas),
        None => rt.read_bytes(path)?.map(|old| Areas::of(old, charset)),
    };
    let exists = areas.is_some();
    if exists && mode == CREATE {
        return Ok(false.into());
    }
    let areas = areas.unwrap_or_else(|| Areas::of(Vec::new(), charset));
    rt.state::<Files>().open.push(Open { path: path.into(), exists, areas, lost_suffix, ids: FxHashSet::default() });
    Ok(true.into())
}

fn appends(mode: &str) -> bool {
    mode == APPEND || mode == APPEND_LINE
}

fn close(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    let [path, mode, text] = texts(rt, args)?;
    let files = rt.state::<Files>();
    // A block that failed between its two operations is still on the stack.
    let opened = std::iter::from_fn(|| files.open.pop()).find(|file| file.path == path);
    let file = opened.ok_or_else(|| Fault::error(format!("`{path}` is not open")))?;
    let adds = appends(mode) && file.exists;
    let is_first_write = !adds && files.written.insert(path.into());
    files.growing.remove(path);
    rt.reserve_text(text.len())?;
    if adds { append(rt, file, mode, text) } else { replace(rt, &file, is_first_write, text) }?;
    Ok("".into())
}

fn append(rt: &mut dyn Runtime, mut file: Open, mode: &str, text: &str) -> Outcome<()> {
    let mut bytes = file.areas.charset.encode(if mode == APPEND_LINE { file.areas.line_end() } else { "" });
    bytes.extend(file.areas.fill(text));
    rt.write_bytes(&file.path, &file.areas.charset.decode(&bytes), &bytes, true)?;
    file.areas.extend(&bytes);
    rt.state::<Files>().growing.insert(file.path, file.areas);
    Ok(())
}

fn replace(rt: &mut dyn Runtime, file: &Open, is_first_write: bool, text: &str) -> Outcome<()> {
    let (Open { path, areas, .. }, charset) = (file, file.areas.charset);
    let bytes = [charset.mark(), areas.fill(text)].concat();
    if file.exists && bytes != areas.old() {
        if is_first_write {
            refuse_merging(path, areas)?;
        } else {
            rt.suspect(Span::NONE, &|_| format!("`{path}` is written twice, and the first text is lost"));
        }
        save_lost(rt, file, &bytes)?;
    }
    let is_plain = bytes == text.as_bytes();
    let shown = if is_plain { Cow::Borrowed(text) } else { charset.decode(&bytes).into() };
    rt.write_bytes(path, &shown, &bytes, false)
}

/// In Eclipse, JMerge keeps whatever a Java file with these tags has gained by hand, marked or not.
fn refuse_merging(path: &str, areas: &Areas) -> Outcome<()> {
    let is_java = path.ends_with(".java");
    let tag = ["@generated NOT", "@generated"]
        .into_iter()
        .take(1 + usize::from(is_java))
        .find(|tag| if is_java { areas.charset.find(areas.old(), 0, tag).is_some() } else { areas.has_outside(tag) });
    let Some(tag) = tag else { return Ok(()) };
    let refusal = Diagnostic::plain(format!("`{path}` holds `{tag}`, and motet cannot merge it as JMerge would"))
        .with_note("no file was changed")
        .with_help("generate into an empty folder, or remove the file if nothing in it was written by hand");
    Err(Fault::new(FaultKind::Unsupported, refusal))
}

fn save_lost(rt: &mut dyn Runtime, file: &Open, new: &[u8]) -> Outcome<()> {
    let (lost, charset) = (file.areas.missing_from(new), file.areas.charset);
    if lost.is_empty() {
        return Ok(());
    }
    let (mut bytes, line_end) = (charset.encode(&format!("\n{}\n", "=".repeat(80))), charset.encode("\n"));
    let refuge = format!("{}{}", file.path, file.lost_suffix);
    for (id, area) in lost {
        bytes.extend([area, &line_end].concat());
        let what = id.map_or("text that may be a protected area's".into(), |id| format!("the protected area `{id}`"));
        let message = format!("{what} is no longer in `{}`, and its text is saved in `{refuge}`", file.path);
        rt.warn(Diagnostic::warning(Span::NONE, message));
    }
    rt.write_bytes(&refuge, &charset.decode(&bytes), &bytes, true)
}
