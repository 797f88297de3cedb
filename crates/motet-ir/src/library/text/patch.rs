//! EGL's patches. A line of one stands for a line of the file to keep, `-` for one to remove, and `+` for one to
//! insert. `...` keeps any number of lines, `---` removes them, and `#` starts a comment.

use crate::{Outcome, Runtime};

#[derive(Clone, Copy)]
enum Step<'a> {
    Line { text: &'a str, keeps: bool },
    Any { keeps: bool },
    Insert(&'a str),
}

/// Changes every place in `file` that the patch matches. Lines are compared without the white space around them.
pub fn apply(runtime: &mut dyn Runtime, patch: &str, file: &str) -> Outcome<String> {
    let steps: Vec<_> = patch.lines().filter_map(step).collect();
    let lines: Vec<_> = file.trim_end_matches('\n').split('\n').collect();
    let (mut patched, mut rest) = (Vec::new(), lines.as_slice());
    while let [first, others @ ..] = rest {
        let mut replacement = Vec::new();
        let matched = replace_start(&steps, rest, &mut replacement);
        runtime.reserve_text(replacement.len() + 1)?;
        match matched {
            Some(count) if count > 0 => {
                patched.append(&mut replacement);
                rest = &rest[count..];
            }
            _ => {
                patched.push(first);
                rest = others;
            }
        }
    }
    Ok(patched.join("\n"))
}

fn step(line: &str) -> Option<Step<'_>> {
    Some(match (line.trim(), line.split_at_checked(1)) {
        ("", _) | (_, Some(("#", _))) => return None,
        ("...", _) => Step::Any { keeps: true },
        ("---", _) => Step::Any { keeps: false },
        (_, Some(("+", text))) => Step::Insert(text),
        (_, Some(("-", text))) => Step::Line { text: text.trim(), keeps: false },
        (text, _) => Step::Line { text, keeps: true },
    })
}

/// How many of the first lines the steps match, if they do. What takes their place goes to `replacement`.
fn replace_start<'a>(steps: &[Step<'a>], lines: &[&'a str], replacement: &mut Vec<&'a str>) -> Option<usize> {
    let mut rest = lines;
    for (index, &step) in steps.iter().enumerate() {
        let (count, keeps) = match step {
            Step::Insert(text) => {
                replacement.push(text);
                continue;
            }
            Step::Line { text, keeps } => (rest.first().filter(|line| line.trim() == text).map(|_| 1)?, keeps),
            Step::Any { keeps } => {
                let until = steps[index..]
                    .iter()
                    .find_map(|step| if let Step::Line { text, .. } = step { Some(*text) } else { None });
                (rest.iter().take_while(|line| Some(line.trim()) != until).count(), keeps)
            }
        };
        replacement.extend(rest[..count].iter().filter(|_| keeps));
        rest = &rest[count..];
    }
    Some(lines.len() - rest.len())
}
