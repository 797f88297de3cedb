//! From the text of references to their targets.

use ecow::EcoString;
use motet_base::{Diagnostic, Result, Span, World};
use motet_model::{ClassId, FeatureId, FeatureKind, Fragments, ObjectId, Proxy, ResourceId, Schema, Store, ecore};
use rustc_hash::{FxHashMap, FxHashSet};

use super::locate::without_fragment;
use super::session::Document;
use crate::uri;

#[derive(Clone, Copy)]
pub(super) enum Form {
    /// An id or a path, which must lead to an object of the same file.
    Local,
    /// A URI. If it leads nowhere, a proxy of this class stands in.
    Uri(ClassId),
    /// The URI of a child that is a root of another file. This proxy keeps its place.
    Part(ObjectId),
}

/// One reference as it was written.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub owner: ObjectId,
    pub feature: FeatureId,
    pub form: Form,
    pub span: Span,
    /// The start tag around `span`.
    pub tag: Span,
}

#[derive(Clone)]
pub(super) struct OtherFile {
    pub uri: EcoString,
    pub span: Span,
    pub holds_part: bool,
}

/// A proxy in a containment, and the root of another file that is to take its place.
pub(super) type Part = (ObjectId, ObjectId);

/// The references of one file, in the order written.
#[derive(Default)]
pub(super) struct Links {
    /// Each with the end of its text in `texts`.
    links: Vec<(Link, u32)>,
    texts: String,
    /// The other files, as they first occur.
    pub files: Vec<OtherFile>,
    /// The position in `files` of each URI without its fragment.
    numbers: FxHashMap<EcoString, usize>,
}

impl Links {
    pub fn add(&mut self, link: Link, text: &str) {
        let file = if matches!(link.form, Form::Local) { "" } else { without_fragment(text) };
        if !file.is_empty() {
            let number = self.numbers.get(file).copied().unwrap_or_else(|| {
                self.numbers.insert(file.into(), self.files.len());
                self.files.push(OtherFile { uri: file.into(), span: link.span, holds_part: false });
                self.files.len() - 1
            });
            self.files[number].holds_part |= matches!(link.form, Form::Part(_));
        }
        self.texts.push_str(text);
        self.links.push((link, self.texts.len() as u32));
    }

    fn iter(&self) -> impl Iterator<Item = (&Link, &str)> {
        self.links.iter().scan(0, |start, (link, end)| {
            Some((link, &self.texts[std::mem::replace(start, *end as usize)..*end as usize]))
        })
    }
}

/// Sets the references of a document. `resources` are what its other files are, and the parts found in them are given back.
pub(super) fn link(
    world: &World,
    store: &mut Store,
    fragments: &mut Fragments,
    document: &Document,
    resources: &[Option<ResourceId>],
) -> Result<Vec<Part>> {
    let mut linker =
        Linker { store, fragments, document, resources, paired: Vec::new(), moved: Vec::new(), parts: Vec::new() };
    // A path may lead through a reference that is set later. Its list waits with it, to keep its order.
    let (mut waiting, mut waiting_lists) = (Vec::new(), FxHashSet::default());
    for (link, text) in document.links.iter() {
        if waiting_lists.contains(&(link.owner, link.feature)) || linker.set(link, text, false).is_err() {
            waiting_lists.insert((link.owner, link.feature));
            waiting.push((link, text));
        }
    }
    for (link, text) in waiting {
        match linker.set(link, text, true) {
            Err(Some(error)) => return Err(in_tag(world, error, link.tag)),
            Err(None) => {
                linker.store.resource_mut(document.resource).into_iter().for_each(|faulty| faulty.is_spare = false)
            }
            Ok(()) => {}
        }
    }
    Ok(linker.finish())
}

struct Linker<'a> {
    store: &'a mut Store,
    fragments: &'a mut Fragments,
    document: &'a Document,
    resources: &'a [Option<ResourceId>],
    /// Links within the file whose opposite may be missing.
    paired: Vec<(ObjectId, FeatureId, ObjectId)>,
    /// Containments that are written as references, from either end.
    moved: Vec<(ObjectId, FeatureId, ObjectId)>,
    parts: Vec<Part>,
}

impl Linker<'_> {
    /// Fails with a diagnostic only on the last try, and only for a file that was asked for.
    fn set(&mut self, link: &Link, text: &str, is_last_try: bool) -> Result<(), Option<Diagnostic>> {
        let (Link { owner, feature, span, .. }, home) = (*link, self.document.resource);
        let definition = &self.store.schema()[feature];
        let (kind, opposite) = (definition.kind, definition.opposite);
        // By default EMF leaves a single end to its opposite, and so opens a file in which that end is stale.
        let may_be_stale =
            !definition.many && opposite.is_some_and(|opposite| !self.store.schema()[opposite].transient);
        let is_reported = is_last_try && !self.document.is_incidental && !may_be_stale;
        let target = match link.form {
            Form::Local => match self.fragments.find(self.store, home, text) {
                Some(target) => target,
                None => return Err(is_reported.then(|| self.dangling(link, text))),
            },
            Form::Part(proxy) => {
                let root = self.follow(feature, text).filter(|&root| self.store.is_root(root));
                self.parts.extend(root.map(|root| (proxy, root)));
                return Ok(());
            }
            Form::Uri(class) => match self.follow(feature, text).filter(|_| kind != FeatureKind::Containment) {
                Some(target) => target,
                None if is_last_try => proxy(self.store, self.document, class, text, span),
                None => return Err(None),
            },
        };
        let (schema, class) = (self.store.schema(), self.store.class_of(target));
        check_class(schema, feature, class, span).map_err(|error| is_reported.then_some(error))?;
        let is_local = self.store.home(target) == home && !self.store.is_proxy(target);
        match (kind, opposite) {
            (FeatureKind::Container, Some(containment)) if is_local => self.moved.push((target, containment, owner)),
            (FeatureKind::Container, _) => {}
            (FeatureKind::Containment, _) if is_local => self.moved.push((owner, feature, target)),
            _ => {
                self.paired.extend(opposite.filter(|_| is_local).map(|_| (owner, feature, target)));
                self.store.put(owner, feature, target.into());
            }
        }
        Ok(())
    }

    fn follow(&mut self, feature: FeatureId, uri: &str) -> Option<ObjectId> {
        let (file, fragment) = uri.split_once('#')?;
        let resource = match self.document.links.numbers.get(file) {
            Some(&number) => self.resources[number]?,
            None => self.document.resource,
        };
        let found = self.fragments.find(self.store, resource, fragment);
        let target = found.or_else(|| super::uml::moved(self.store, resource, fragment))?;
        self.store.fits(feature, &target.into()).then_some(target)
    }

    fn dangling(&mut self, link: &Link, text: &str) -> Diagnostic {
        let name = self.store.schema()[link.feature].name;
        let (step, known) = self.fragments.alternatives(self.store, self.document.resource, text);
        Diagnostic::error(link.span, format!("`{name}` refers to `{text}`, which is not in this file"))
            .suggesting(step, known)
    }

    fn finish(self) -> Vec<Part> {
        let store = self.store;
        for (owner, feature, target) in self.paired {
            let Some(opposite) = store.schema()[feature].opposite else { continue };
            let is_replaced = !store.schema()[feature].many && store.target(owner, feature) != Some(target);
            if is_replaced || store.contains(target, opposite, &owner.into()) {
                continue;
            }
            if let Some(rival) = store.target(target, opposite).filter(|_| !store.schema()[opposite].many) {
                let _ = store.remove(rival, feature, &target.into());
            }
            store.put(target, opposite, owner.into());
        }
        for (owner, feature, child) in self.moved {
            let is_there = store.containment(child) == Some((owner, feature));
            if !is_there && child != owner && store.ancestors(owner).all(|ancestor| ancestor != child) {
                store.put(owner, feature, child.into());
            }
        }
        self.parts
    }
}

/// Moves a part into its container, unless its file was asked for in its own right or lies around the container.
pub(super) fn absorb(store: &mut Store, (proxy, root): Part) {
    let home = store.home(root);
    let Some((owner, feature)) = store.containment(proxy) else { return };
    if !store[home].is_spare || !store.is_root(root) || store.home(owner) == home {
        return;
    }
    let position = store.stored(owner, feature).position(&proxy.into());
    store.detach(proxy);
    let _ = store.insert(owner, feature, position, root.into());
}

pub(super) fn proxy(store: &mut Store, document: &Document, class: ClassId, uri: &str, span: Span) -> ObjectId {
    let path = match without_fragment(uri) {
        "" => Some(document.path.clone()),
        file => uri::to_path(file, &document.path),
    };
    let proxy = store.create_proxy(class, document.resource, Proxy { uri: uri.into(), path });
    store.set_span(proxy, span);
    proxy
}

/// Refuses an object of the wrong class where EMF does: in a single-valued feature, or in one of Ecore's own.
#[inline]
pub(super) fn check_class(schema: &Schema, feature: FeatureId, class: ClassId, span: Span) -> Result<()> {
    let definition = &schema[feature];
    let Some(expected) = definition.class().filter(|&expected| !schema.conforms(class, expected)) else {
        return Ok(());
    };
    if definition.many && schema[definition.owner].package != ecore::PACKAGE_ID {
        return Ok(());
    }
    let (name, expected, found) = (definition.name, schema[expected].name, schema[class].name);
    Err(Diagnostic::error(span, format!("`{name}` takes an object of class `{expected}`, not one of `{found}`")))
}

/// Eclipse reports a fault at the end of its start tag. This names that place too, if it is on another line.
pub(super) fn in_tag(world: &World, error: Diagnostic, tag: Span) -> Diagnostic {
    let end = world.location(Span { start: tag.end.saturating_sub(1), ..tag }).filter(|_| tag.contains(error.span));
    match end.filter(|end| world.location(error.span).is_some_and(|start| start.line != end.line)) {
        Some(end) => error.with_note(format!("the tag ends at {end}")),
        None => error,
    }
}
