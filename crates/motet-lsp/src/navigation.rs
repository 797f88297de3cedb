//! Completion and go-to-definition.

use motet_base::Span;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use crate::inference::{Before, Expected};
use crate::places::location;
use crate::vocabulary::{Class, Member, Vocabulary};
use crate::words::{tokens, word_at};

/// The protocol's kinds of completion.
const METHOD: u8 = 2;
const FIELD: u8 = 5;
const CLASS: u8 = 7;

pub(crate) struct Cursor<'a> {
    pub text: &'a str,
    pub offset: usize,
    pub extension: &'a str,
    pub vocabulary: &'a Vocabulary,
}

/// A class or a member that can stand at the cursor.
struct Candidate {
    name: &'static str,
    kind: u8,
    detail: String,
    span: Span,
}

impl From<Member> for Candidate {
    fn from(Member { name, is_operation, detail, span, .. }: Member) -> Self {
        Candidate { name: name.as_str(), kind: if is_operation { METHOD } else { FIELD }, detail, span }
    }
}

impl From<Class<'_>> for Candidate {
    fn from(class: Class) -> Self {
        Candidate { name: class.name().as_str(), kind: CLASS, detail: class.detail(), span: class.span() }
    }
}

impl Cursor<'_> {
    /// The editor narrows them down by what has been typed.
    pub fn completions(&self) -> Value {
        let mut seen = FxHashSet::default();
        let candidates = self.candidates().into_iter().filter(|it| seen.insert((it.name, it.kind)));
        candidates.map(|it| json!({"label": it.name, "kind": it.kind, "detail": it.detail})).collect()
    }

    /// Where the word cannot be what was expected, it is any class of its name, or else any member.
    pub fn definitions(&self) -> Value {
        let word = &self.text[word_at(self.text, self.offset)];
        let guesses: [&dyn Fn() -> Vec<Candidate>; 3] =
            [&|| self.candidates(), &|| self.offered(Expected::Class("", None)), &|| {
                self.offered(Expected::Member(None))
            }];
        let mut spans = guesses.iter().map(|guess| guess().into_iter().filter(|it| it.name == word).map(|it| it.span));
        let spans: Vec<_> =
            spans.find_map(|spans| Some(spans.collect()).filter(|it: &Vec<_>| !it.is_empty())).unwrap_or_default();
        let mut seen = FxHashSet::default();
        let locations = spans.into_iter().filter_map(|span| location(&self.vocabulary.world, span));
        locations.filter(|location| seen.insert(location.to_string())).collect()
    }

    fn candidates(&self) -> Vec<Candidate> {
        let Cursor { text, offset, extension, vocabulary } = *self;
        let Some(tokens) = tokens(&text[..word_at(text, offset).start], extension) else { return Vec::new() };
        self.offered(Before { tokens: &tokens, vocabulary, extension }.expected())
    }

    fn offered(&self, expected: Expected) -> Vec<Candidate> {
        let (classes, mut members) = match &expected {
            Expected::Member(None) => {
                (Vec::new(), self.vocabulary.classes("").iter().flat_map(Class::members).collect())
            }
            Expected::Member(Some(class)) | Expected::Slot(class) => (Vec::new(), class.members()),
            Expected::Class(qualifier, own) => {
                (self.vocabulary.classes(qualifier), own.iter().flat_map(Class::members).collect())
            }
        };
        members.retain(|member: &Member| member.is_feature || !matches!(expected, Expected::Slot(_)));
        members.into_iter().map(Candidate::from).chain(classes.into_iter().map(Candidate::from)).collect()
    }
}
