//! What test files declare about a subject's criteria.

use motet_base::{Name, Result};
use motet_notation::syntax::Word;
use motet_project::config::Config;

use super::{Criterion, Relevant, RelevantItem};
use crate::library::{Home, Library, check_subject};
use crate::syntax::{Check, CheckKind, Design, Modifier};

pub(crate) struct Declared<'a> {
    /// Those that are not skipped.
    pub designs: Vec<(&'a Check, &'a Design)>,
    relevant: Vec<&'a Relevant>,
    /// What each `relevant` is of, this subject or another.
    subjects: Vec<Word>,
}

impl<'a> Declared<'a> {
    /// In a test's own file, and in all that it imports.
    pub fn seen_from(home: Home<'a>, subject: Name) -> Self {
        Self::in_files(home.library, &[home.index], subject)
    }

    pub fn in_files(library: &'a Library, files: &[usize], subject: Name) -> Self {
        let reached = library.reached_from(files);
        let files = || reached.iter().map(|&index| &library.files[index].syntax);
        let design = |check: &'a Check| match &check.kind {
            CheckKind::Design(design) if design.subject.name == subject => Some((check, design)),
            _ => None,
        };
        let checks = files().flat_map(|file| &file.checks).filter(|check| check.modifier != Some(Modifier::Skip));
        let relevant = files().flat_map(|file| &file.relevant).filter(|relevant| relevant.subject.name == subject);
        let subjects = files().flat_map(|file| &file.relevant).map(|relevant| relevant.subject).collect();
        Declared { designs: checks.filter_map(design).collect(), relevant: relevant.collect(), subjects }
    }

    /// A list under a misspelt name would otherwise give way to the default without a word.
    pub(super) fn check_subjects(&self, config: &Config) -> Result<()> {
        self.subjects.iter().try_for_each(|&word| check_subject(config, word))
    }

    /// `None` where the user has not said what is relevant.
    pub(super) fn relevant(&self, criterion: Criterion) -> Option<Vec<&'a RelevantItem>> {
        let mut lists = self.relevant.iter().filter(|relevant| relevant.criterion == criterion).peekable();
        lists.peek()?;
        Some(lists.flat_map(|relevant| &relevant.items).collect())
    }
}
