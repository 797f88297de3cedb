//! How two runs on one input differ.

use motet_base::{Diagnostic, Name, Span};
use motet_model::compare::{Side, differences, same};

use super::Rivals;
use crate::Trial;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Old,
    New,
}

#[derive(Clone, Debug)]
pub enum Difference {
    /// Just this one stops with an error.
    Fails(Version, Diagnostic),
    /// In an output model, with the old one as what is expected. The place is the code that made the object.
    Model {
        name: Name,
        message: String,
        place: Span,
    },
    Printed(Line),
    /// Just this one generates a file.
    ExtraFile(Version, String),
    File(String, Line),
}

/// The first line in which two texts differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// From 1.
    pub number: usize,
    /// The old and the new line, each with its line end. A text that has ended has none.
    pub texts: [Option<String>; 2],
}

impl Line {
    pub(crate) fn first_between(old: &str, new: &str) -> Option<Line> {
        let mut lines = [old, new].map(|text| text.split_inclusive('\n'));
        let pairs = (1..).map(|number| (number, lines.each_mut().map(Iterator::next)));
        let (number, texts) = pairs.take_while(|(_, texts)| *texts != [None; 2]).find(|(_, [old, new])| old != new)?;
        Some(Line { number, texts: texts.map(|text| text.map(str::to_owned)) })
    }
}

impl Rivals<'_> {
    /// Whether two runs on one input certainly differ. Two errors are the same, and an unknown ending differs from none.
    pub fn differ(&self, old: &Trial, new: &Trial) -> bool {
        match (&old.run.outcome, &new.run.outcome) {
            (Ok(()), Ok(())) => {
                self.counts_printed && old.run.output.printed != new.run.output.printed
                    || old.run.output.files != new.run.output.files
                    || self.sides(old, new).any(|(_, [old, new])| !same(old, new, self.order))
            }
            (Ok(()), Err(_)) => new.error().is_some(),
            (Err(_), Ok(())) => old.error().is_some(),
            (Err(_), Err(_)) => false,
        }
    }

    /// All that differs between two runs that do.
    pub fn differences(&self, old: &Trial, new: &Trial) -> Vec<Difference> {
        let failed = |(version, trial): (_, &Trial)| Some(Difference::Fails(version, trial.error()?.clone()));
        if let Some(failure) = [(Version::Old, old), (Version::New, new)].into_iter().find_map(failed) {
            return vec![failure];
        }
        let mut found = Vec::new();
        for (name, [expected, actual]) in self.sides(old, new) {
            found.extend(differences(expected, actual, self.order).into_iter().map(|difference| {
                let made = difference.actual.map(|object| new.store.span(object));
                let place = made.or(difference.expected.map(|object| old.store.span(object))).unwrap_or(Span::NONE);
                Difference::Model { name, message: difference.message, place }
            }));
        }
        let (old, new) = (&old.run.output, &new.run.output);
        found.extend(
            Line::first_between(&old.printed, &new.printed).filter(|_| self.counts_printed).map(Difference::Printed),
        );
        for (path, text) in &old.files {
            found.extend(match new.files.get(path) {
                Some(other) => Line::first_between(text, other).map(|line| Difference::File(path.clone(), line)),
                None => Some(Difference::ExtraFile(Version::Old, path.clone())),
            });
        }
        let added = new.files.keys().filter(|&path| !old.files.contains_key(path));
        found.extend(added.map(|path| Difference::ExtraFile(Version::New, path.clone())));
        found
    }

    /// The output models in pairs, by the new one's name.
    fn sides<'t>(&self, old: &'t Trial, new: &'t Trial) -> impl Iterator<Item = (Name, [Side<'t>; 2])> {
        self.outputs_in_pairs().into_iter().map(move |[first, second]| {
            let (first, second) = (old.models[first.0], new.models[second.0]);
            let sides = [(&old.store, first.resource), (&new.store, second.resource)];
            (second.name, sides.map(|(store, resource)| Side { store, resource }))
        })
    }
}
