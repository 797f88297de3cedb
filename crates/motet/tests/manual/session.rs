//! Following a page from top to bottom, in a folder of its own that has a copy of `examples/`.
//!
//! | block | what is done |
//! | --- | --- |
//! | `console` | Each `$ ` line is run, and must print the lines below it. With none, it must exit 0 |
//! | `sh` | Each line is run, and must exit 0 or 1 |
//! | `<!-- $ COMMAND -->` | The command is run, unseen by the reader |
//! | `LANGUAGE file=PATH` | The file is written. A `.motet` file must pass, unless it is marked `fails` |
//! | `diff file=PATH` | The file is changed so |
//! | any other language | It must be an excerpt of a file under `examples/` |
//! | `text`, `jsonc`, or marked `unchecked` | Nothing. The mark is for what needs a network, Eclipse or cargo |
//! | marked `needs=TOOL,FILE` | Without one of them, the rest of the page is skipped |
//!
//! In output and in excerpts, `…` stands for any text, and the amount of white space does not count.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::page::{Block, Page};
use crate::{binary, files_in, root};

type Outcome = Result<(), String>;

struct Session {
    folder: PathBuf,
    /// The texts of the examples' files.
    examples: Vec<String>,
}

pub fn faults(page: &Page) -> Vec<String> {
    let scratch = tempfile::tempdir().unwrap();
    let mut session = Session { folder: scratch.path().join("motet"), examples: Vec::new() };
    for file in files_in(&root().join("examples")) {
        let bytes = fs::read(&file).unwrap();
        session.examples.push(String::from_utf8_lossy(&bytes).into_owned());
        session.write(file.strip_prefix(root()).unwrap().to_str().unwrap(), &bytes);
    }
    let mut faults = Vec::new();
    for block in &page.blocks {
        let is_missing = |tool: &&str| session.run(&format!("command -v {tool} || test -e {tool}")).0 != 0;
        if let Some(tool) = block.option("needs").and_then(|tools| tools.split(',').find(is_missing)) {
            eprintln!("skipped without {tool}: {} from line {}", page.name(), block.line);
            break;
        }
        faults.extend(session.follow(block).err().map(|fault| format!("line {}: {fault}", block.line)));
    }
    faults
}

fn fits(pattern: &str, text: &str) -> bool {
    let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (text, mut pieces) = (squeezed(text), pattern.split('…').map(squeezed));
    let Some(rest) = text.strip_prefix(&pieces.next().unwrap()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    let rest = pieces.try_fold(rest, |rest, piece| Some(rest.split_once(&piece)?.1));
    rest.is_some_and(|rest| rest.ends_with(&last))
}

fn require(holds: bool, fault: &str) -> Outcome {
    holds.then_some(()).ok_or_else(|| fault.into())
}

impl Session {
    fn follow(&mut self, block: &Block) -> Outcome {
        let text = &block.text;
        match (block.language(), block.option("file")) {
            _ if block.option("unchecked").is_some() => Ok(()),
            ("diff", Some(file)) => self.patch(file, text),
            (_, Some(file)) => {
                self.write(file, text.as_bytes());
                let is_to_pass = file.ends_with(".motet") && block.option("fails").is_none();
                if is_to_pass { self.expect(&format!("motet test {file}"), |status, _| status == 0) } else { Ok(()) }
            }
            ("console", _) => {
                let commands = format!("\n{}", text.replace("\\\n", " "));
                commands.split("\n$ ").skip(1).try_for_each(|step| {
                    let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                    let is_silent = shown.trim().is_empty();
                    self.expect(command, |status, output| if is_silent { status == 0 } else { fits(shown, output) })
                })
            }
            ("sh", _) => {
                let commands = text.replace("\\\n", " ");
                commands.lines().try_for_each(|command| self.expect(command, |status, _| status <= 1))
            }
            ("text" | "jsonc", _) => require(!text.contains("$ motet"), "a command belongs in a `console` block"),
            ("", _) => Err("the block names no language".into()),
            _ => {
                let is_excerpt = self.examples.iter().any(|example| fits(&format!("…{text}…"), example));
                require(is_excerpt, "the block has no `file=`, and is no excerpt of a file under examples/")
            }
        }
    }

    fn write(&self, file: &str, bytes: &[u8]) {
        let path = self.folder.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn patch(&self, file: &str, diff: &str) -> Outcome {
        let without = |mark: char| -> String {
            diff.split_inclusive('\n').filter(|line| !line.starts_with(mark)).map(|line| &line[1..]).collect()
        };
        let (old, text) = (without('+'), fs::read_to_string(self.folder.join(file)).unwrap_or_default());
        require(text.matches(&old).count() == 1, &format!("{file} does not have the old lines just once"))?;
        self.write(file, text.replace(&old, &without('-')).as_bytes());
        Ok(())
    }

    fn expect(&mut self, command: &str, is_right: impl Fn(i32, &str) -> bool) -> Outcome {
        if let Some(folder) = command.strip_prefix("cd ") {
            let folder = self.folder.join(folder);
            require(folder.is_dir(), &format!("`{command}` finds no folder"))?;
            self.folder = folder;
            return Ok(());
        }
        let (status, output) = self.run(command);
        require(is_right(status, &output), &format!("`{command}` exits {status} and prints:\n{output}"))
    }

    fn run(&self, command: &str) -> (i32, String) {
        let path = format!("{}:{}", binary().parent().unwrap().display(), env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec 2>&1; {command}")]).current_dir(&self.folder).stdin(Stdio::null());
        let output = shell.env("PATH", path).env("NO_COLOR", "1").env_remove("GITHUB_ACTIONS").output().unwrap();
        (output.status.code().unwrap_or(i32::MAX), String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

#[test]
fn an_ellipsis_stands_for_any_text_and_nothing_else_does() {
    assert!(fits("a\n…\n  c d", "a\nb\nb\nc   d\n") && fits("…b…", "abc") && fits("a", "a\n"));
    assert!(!fits("a", "a b") && !fits("b…", "a b") && !fits("a…a", "a") && !fits("…c…b…", "abc"));
}
