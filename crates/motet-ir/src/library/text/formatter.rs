//! The formatters that come with Epsilon.

use std::rc::Rc;

use crate::library::shared::text;
use crate::{Fault, Kinds, Native, Op, Value};

#[derive(Clone, Copy, Debug)]
pub struct Formatter {
    class: &'static str,
    pub format: fn(&str) -> String,
}

const ALL: [Formatter; 6] = [
    Formatter { class: "org.eclipse.epsilon.egl.formatter.NullFormatter", format: str::to_owned },
    Formatter { class: "org.eclipse.epsilon.egl.formatter.simple.UppercaseFormatter", format: str::to_uppercase },
    Formatter { class: "org.eclipse.epsilon.egl.formatter.simple.LowercaseFormatter", format: str::to_lowercase },
    Formatter {
        class: "org.eclipse.epsilon.egl.formatter.simple.ReverseFormatter",
        format: |text| text.chars().rev().collect(),
    },
    Formatter {
        class: "org.eclipse.epsilon.egl.formatter.language.JavaFormatter",
        format: |text| indent(text, "}", braces),
    },
    Formatter {
        class: "org.eclipse.epsilon.egl.formatter.language.XmlFormatter",
        format: |text| indent(text, "</", tags),
    },
];

/// Takes the name of the class.
pub static FORMATTER: Op = Op::pure("text::formatter", &[Kinds::STR], |_, a| match Formatter::named(text(&a[0])) {
    Some(formatter) => Ok(Value::Native(Rc::new(formatter))),
    None => Err(Fault::java(text(&a[0]))),
});

impl Formatter {
    pub fn named(class: &str) -> Option<Formatter> {
        ALL.into_iter().find(|formatter| formatter.class == class)
    }
}

impl Native for Formatter {
    fn class_name(&self) -> &'static str {
        self.class
    }
}

/// Indents anew with tabs. `change` says by how many levels a line deepens those after it, and a line that starts with
/// `closer` is itself one level less deep.
fn indent(text: &str, closer: &str, change: fn(&str) -> isize) -> String {
    /// Keeps the result in proportion to the text.
    const DEEPEST: isize = 256;
    let (mut indented, mut depth) = (String::new(), 0);
    for line in text.split_inclusive('\n').map(|line| line.trim_start_matches([' ', '\t'])) {
        let own = depth - isize::from(line.starts_with(closer));
        indented.extend(std::iter::repeat_n('\t', own.clamp(0, DEEPEST) as usize));
        indented.push_str(line);
        depth += change(line);
    }
    indented
}

fn braces(line: &str) -> isize {
    isize::from(line.trim_end().ends_with('{')) - isize::from(line.starts_with('}'))
}

fn tags(line: &str) -> isize {
    let change = |rest: &str| match rest.split('>').next().unwrap_or_default().trim_end() {
        tag if tag.starts_with('/') => -1,
        tag => isize::from(!tag.starts_with(['?', '!']) && !tag.ends_with('/')),
    };
    line.split('<').skip(1).map(change).sum()
}
