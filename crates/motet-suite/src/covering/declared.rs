//! What test files declare about a subject's criteria.

use motet_base::Name;

use super::{Criterion, Relevant, RelevantItem};
use crate::library::{Home, Library};
use crate::syntax::{Check, CheckKind, Design, Modifier};

pub(crate) struct Declared<'a> {
    /// Those that are not skipped.
    pub designs: Vec<(&'a Check, &'a Design)>,
    relevant: Vec<&'a Relevant>,
}

impl<'a> Declared<'a> {
    /// In a test's own file, and in all that it imports.
    pub fn seen_from(home: Home<'a>, subject: Name) -> Self {
        Self::in_files(home.library, &[home.index], subject)
    }

    pub fn in_files(library: &'a Library, files: &[usize], subject: Name) -> Self {
        let (mut reached, mut next) = (files.to_vec(), 0);
        while let Some(&index) = reached.get(next) {
            next += 1;
            for import in &library.files[index].imports {
                reached.extend(Some(*import).filter(|import| !reached.contains(import)));
            }
        }
        let files = || reached.iter().map(|&index| &library.files[index].syntax);
        let design = |check: &'a Check| match &check.kind {
            CheckKind::Design(design) if design.subject.name == subject => Some((check, design)),
            _ => None,
        };
        let checks = files().flat_map(|file| &file.checks).filter(|check| check.modifier != Some(Modifier::Skip));
        let relevant = files().flat_map(|file| &file.relevant).filter(|relevant| relevant.subject.name == subject);
        Declared { designs: checks.filter_map(design).collect(), relevant: relevant.collect() }
    }

    /// `None` where the user has not said what is relevant.
    pub(super) fn relevant(&self, criterion: Criterion) -> Option<Vec<&'a RelevantItem>> {
        let mut lists = self.relevant.iter().filter(|relevant| relevant.criterion == criterion).peekable();
        lists.peek()?;
        Some(lists.flat_map(|relevant| &relevant.items).collect())
    }
}
