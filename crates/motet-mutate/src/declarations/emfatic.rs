//! Declarations in Emfatic. A class's span is its name, and a feature's is `ref Type[0..*]#opposite name`.

use motet_base::{Source, Span};

use super::{Notation, Patch, range};

pub(super) struct Emfatic<'a>(pub &'a Source);

impl Emfatic<'_> {
    /// What a feature has before its name, or nothing for the parts of a `mapentry`.
    fn head(&self, feature: Span) -> Option<&str> {
        let declaration = self.0.slice(feature).split('=').next()?.trim_end();
        let head = declaration.trim_end_matches(|it: char| it.is_alphanumeric() || matches!(it, '_' | '~')).trim_end();
        ["attr", "ref", "val"].iter().any(|keyword| head.starts_with(keyword)).then_some(head)
    }

    fn patch(&self, start: usize, end: usize, text: impl Into<String>) -> Option<Patch> {
        Some((self.0.span(start..end), text.into()))
    }
}

impl Notation for Emfatic<'_> {
    fn bounds(&self, feature: Span, lower: u32, upper: Option<u32>) -> Option<Patch> {
        let (start, typed) = (feature.start as usize, self.head(feature)?.split('#').next()?.trim_end());
        // The name may follow a closing bracket without a blank.
        let is_apart = self.0.text[start + typed.len()..].starts_with([' ', '\t', '#']);
        let text = match (lower, upper) {
            (0, Some(1)) if is_apart => String::new(),
            (0, None) => "[*]".into(),
            (1, None) => "[+]".into(),
            _ if upper == Some(lower) => format!("[{lower}]"),
            _ => format!("[{}]", range(lower, upper)),
        };
        self.patch(start + typed.find('[').unwrap_or(typed.len()), start + typed.len(), text)
    }

    fn abstractness(&self, class: Span, is_abstract: bool) -> Option<Patch> {
        let before = self.0.text[..class.start as usize].trim_end();
        let rest = before.strip_suffix("class").or(before.strip_suffix("interface"))?;
        let start = rest.trim_end_matches([' ', '\t']).strip_suffix("abstract").map_or(rest.len(), str::len);
        self.patch(start, before.len(), if is_abstract { "abstract class" } else { "class" })
    }

    fn containment(&self, feature: Span, contains: bool) -> Option<Patch> {
        let start = self.head(feature).map(|_| feature.start as usize)?;
        self.patch(start, start + "ref".len(), if contains { "val" } else { "ref" })
    }

    fn without_supertype(&self, class: Span, index: usize, count: usize) -> Option<Patch> {
        let start = class.end as usize;
        let clause = self.0.text[start..].split(['{', ':']).next()?.trim_end();
        let mut supertypes: Vec<_> = clause.trim_start().strip_prefix("extends")?.split(',').map(str::trim).collect();
        (supertypes.len() == count).then(|| supertypes.remove(index))?;
        let rest = if count > 1 { format!(" extends {}", supertypes.join(", ")) } else { String::new() };
        self.patch(start, start + clause.len(), rest)
    }

    fn without_opposite(&self, feature: Span) -> Option<Patch> {
        let (start, head) = (feature.start as usize, self.head(feature)?);
        self.patch(start + head.find('#')?, start + head.len(), "")
    }

    fn detail(&self, detail: Span, value: &str) -> Option<Patch> {
        let mut text = format!("\"{}\"", value.replace('"', "\\\""));
        if self.0.slice(detail).contains("\r\n") {
            text = text.replace('\n', "\r\n");
        }
        Some((detail, text))
    }
}
