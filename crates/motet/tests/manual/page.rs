//! A page of Markdown, as its blocks of code and the prose around them.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Page {
    pub path: PathBuf,
    pub prose: String,
    pub blocks: Vec<Block>,
}

pub struct Block {
    pub line: usize,
    /// What follows the opening fence: a language, and then options.
    info: String,
    pub text: String,
}

impl Block {
    pub fn language(&self) -> &str {
        self.info.split(' ').next().unwrap()
    }

    /// The value of `name=value`, or an empty one for `name` alone.
    pub fn option(&self, name: &str) -> Option<&str> {
        let mut options = self.info.split(' ').skip(1).map(|word| word.split_once('=').unwrap_or((word, "")));
        options.find(|option| option.0 == name).map(|option| option.1)
    }
}

impl Page {
    pub fn read(path: &Path) -> Page {
        let text = fs::read_to_string(path).unwrap_or_default();
        let mut page = Page { path: path.into(), prose: String::new(), blocks: Vec::new() };
        let mut lines = text.lines().zip(1..);
        while let Some((text, line)) = lines.next() {
            let hidden = text.strip_prefix("<!-- $ ").and_then(|rest| rest.strip_suffix(" -->"));
            if let Some((indent, info)) = text.split_once("```").filter(|parts| parts.0.trim().is_empty()) {
                let inside = lines.by_ref().map(|line| line.0).take_while(|line| line.trim() != "```");
                let text = inside.map(|line| line.strip_prefix(indent).unwrap_or(line).to_owned() + "\n").collect();
                page.blocks.push(Block { line, info: info.into(), text });
            } else if let Some(command) = hidden {
                page.blocks.push(Block { line, info: "console".into(), text: format!("$ {command}\n") });
            } else {
                page.prose.extend([text, "\n"]);
            }
        }
        page
    }

    pub fn name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }

    pub fn code_spans(&self) -> impl Iterator<Item = &str> {
        self.prose.lines().flat_map(|line| line.split('`').skip(1).step_by(2))
    }

    pub fn links(&self) -> impl Iterator<Item = &str> {
        let outside_code = self.prose.lines().flat_map(|line| line.split('`').step_by(2));
        outside_code.flat_map(|text| text.split("](").skip(1)).filter_map(|rest| Some(rest.split_once(')')?.0))
    }

    /// The names that GitHub gives to the headings.
    pub fn anchors(&self) -> impl Iterator<Item = String> {
        let headings = self.prose.lines().filter(|line| line.starts_with('#'));
        headings.map(|heading| {
            let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
        })
    }
}
