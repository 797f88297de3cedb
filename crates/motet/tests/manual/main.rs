//! Runs every command and example of the manual, and checks its links and flags.
//!
//! `MANUAL_PAGE=docs/check.md` chooses one page, and `MOTET=PATH` another binary, such as an installed one.
#![cfg(unix)]

mod page;
mod session;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rayon::prelude::*;

use crate::page::Page;

fn root() -> PathBuf {
    Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("../..")
}

fn binary() -> PathBuf {
    env::var_os("MOTET").unwrap_or(env!("CARGO_BIN_EXE_motet").into()).into()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

fn all_pages() -> Vec<Page> {
    let paths = [root().join("README.md"), root().join("ARCHITECTURE.md")].into_iter();
    let paths = paths.chain(files_in(&root().join("docs")));
    paths.filter(|path| path.extension().is_some_and(|end| end == "md")).map(|path| Page::read(&path)).collect()
}

#[track_caller]
fn check_each_page(faults: impl Fn(&Page) -> Vec<String> + Sync) {
    let mut pages = all_pages();
    pages.retain(|page| env::var_os("MANUAL_PAGE").is_none_or(|chosen| page.path.ends_with(chosen)));
    assert!(!pages.is_empty(), "there is no such page");
    let named = |page: &Page, fault: &String| format!("{}: {fault}", page.name());
    let of_page = |page: &Page| faults(page).iter().map(|fault| named(page, fault)).collect::<Vec<_>>();
    let faults: Vec<_> = pages.par_iter().flat_map(of_page).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn flags_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    words.filter(|word| word.starts_with("--") && word.ends_with(|c: char| c.is_ascii_alphanumeric()))
}

/// Each command, with what `--help` says of it.
fn helps() -> Vec<(String, String)> {
    let help = |command: &str| {
        let output = Command::new(binary()).args(["help"].into_iter().chain(command.split_whitespace())).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let overview = help("");
    let rows = overview.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands = rows.filter_map(|row| row.strip_prefix("  ")?.split(' ').next());
    commands.filter(|name| !["", "help"].contains(name)).map(|name| (name.to_owned(), help(name))).collect()
}

#[test]
fn commands_and_examples_do_what_their_page_says() {
    check_each_page(session::faults);
}

#[test]
fn links_lead_somewhere() {
    check_each_page(|page| {
        let leads_somewhere = |link: &str| {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name("").join(file) };
            target.exists() && (anchor.is_empty() || Page::read(&target).anchors().any(|own| own == anchor))
        };
        let broken = page.links().filter(|link| !link.starts_with("https:") && !leads_somewhere(link));
        broken.map(|link| format!("`{link}` leads nowhere")).collect()
    });
}

#[test]
fn flags_that_a_page_names_exist() {
    let helps = helps();
    let known: BTreeSet<_> = helps.iter().flat_map(|(_, help)| flags_in(help)).chain(["--version"]).collect();
    check_each_page(|page| {
        let ours = page.code_spans().filter(|span| span.starts_with('-') || span.starts_with("motet "));
        ours.flat_map(flags_in).filter(|flag| !known.contains(flag)).map(|flag| format!("no `{flag}`")).collect()
    });
}

#[test]
fn the_reference_has_every_command_with_its_flags() {
    let reference = Page::read(&root().join("docs/commands.md")).prose;
    let sections: Vec<_> = reference.split("\n## ").flat_map(|section| section.split("\n### ")).collect();
    let (own, shared): (Vec<&str>, Vec<&str>) = sections.iter().partition(|section| section.starts_with("`motet "));
    let shared = shared.concat() + &Page::read(&root().join("docs/limits.md")).prose;
    let mut missing = Vec::new();
    for (command, help) in helps() {
        let is_about_it = |section: &&&str| section.lines().next().unwrap().contains(&format!("`motet {command}`"));
        let Some(section) = own.iter().find(is_about_it) else {
            missing.push(command);
            continue;
        };
        let named: BTreeSet<_> = flags_in(section).chain(flags_in(&shared)).collect();
        let declared = help.lines().filter(|line| line.trim_start().starts_with('-'));
        let declared = declared.filter_map(|line| flags_in(line).next());
        missing.extend(declared.filter(|flag| !named.contains(flag)).map(|flag| format!("{command} {flag}")));
    }
    assert!(missing.is_empty(), "docs/commands.md lacks {missing:?}");
}

#[test]
fn the_index_has_every_page() {
    let index = Page::read(&root().join("docs/README.md"));
    let is_listed = |page: &Page| page.name() == "README.md" || index.links().any(|link| link.ends_with(page.name()));
    let pages = all_pages();
    let missing: Vec<_> = pages.iter().filter(|page| !is_listed(page)).map(Page::name).collect();
    assert!(missing.is_empty(), "docs/README.md lacks {missing:?}");
}
