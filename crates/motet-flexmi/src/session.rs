//! One request to load: the walk over its files, their instructions and the templates they call.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use ecow::EcoString;
use motet_base::{Diagnostic, Limit, Result, Span, deeper, normalize};
use motet_formats::Loader;
use motet_model::{PackageId, ResourceId, Store};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::computation::Step;
use crate::names::Classes;
use crate::objects::{Choices, Parent};
use crate::references::{Ids, Reference};
use crate::script::Scripts;
use crate::template::Template;
use crate::tree::{Document, Element, Instruction, Node, trim};

/// What one element of a copy counts as.
const BYTES_OF_ELEMENT: u64 = 50;

pub struct Session<'a> {
    pub loader: Loader<'a>,
    pub store: &'a mut Store,
    pub warnings: Vec<Diagnostic>,
    pub classes: Classes,
    pub choices: Choices,
    pub scripts: Scripts<'a>,
    /// The first file, and then all that are imported.
    pub models: Vec<Model>,
    pub references: Vec<Reference>,
    /// The files that are being read, outermost first.
    open_files: Vec<PathBuf>,
    /// The elements, templates and files that are being walked.
    depth: u64,
    /// The elements walked so far. Templates and includes can make that far more than the files hold.
    walked: u64,
    /// The calls of templates that are being walked, and the files that are being included once more.
    open_copies: u32,
    included: FxHashSet<PathBuf>,
    /// The bytes of copies within copies. Those can multiply, as entities can.
    expanded: u64,
}

pub struct Model {
    pub resource: ResourceId,
    pub ids: Ids,
    pub steps: Vec<Step>,
    templates: FxHashMap<EcoString, Rc<Template>>,
}

/// Where the walk is.
#[derive(Clone, Copy)]
pub struct Place<'p> {
    /// An index into [`Session::models`].
    pub model: usize,
    pub file: &'p Path,
    pub parent: Parent,
}

impl<'a> Session<'a> {
    pub fn new(loader: Loader<'a>, store: &'a mut Store) -> Self {
        let (schema, mut classes) = (store.schema(), Classes::default());
        let is_from_a_file = |&package: &PackageId| store[store.home(schema[package].object)].path.is_some();
        let others = schema.packages().filter(is_from_a_file).take_while(|_| loader.prefer.is_empty());
        for package in loader.prefer.iter().copied().chain(others) {
            classes.admit(schema, package);
        }
        Session {
            loader,
            store,
            warnings: Vec::new(),
            classes,
            choices: Choices::default(),
            scripts: Scripts::new(loader.world),
            models: Vec::new(),
            references: Vec::new(),
            open_files: Vec::new(),
            depth: 0,
            walked: 0,
            open_copies: 0,
            included: FxHashSet::default(),
            expanded: 0,
        }
    }

    pub fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.warnings.push(Diagnostic::warning(span, message));
    }

    /// Goes on without a value if there is an error, which becomes a warning.
    pub fn tolerate<T>(&mut self, span: Span, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.warnings.push(error.or_at(span).into_warning())).ok()
    }

    /// A file that an instruction names. Flexmi does without one that it cannot read, but has none of motet's limits.
    fn document(&mut self, path: &Path, span: Span) -> Result<Option<Document>> {
        match Document::read(self.loader.world, path) {
            Err(refusal) if refusal.limit.is_some() => Err(refusal),
            read => Ok(self.tolerate(span, read)),
        }
    }

    /// Makes the objects of a file in a new resource.
    pub fn load(&mut self, document: &Document) -> Result<ResourceId> {
        let resource = self.store.add_resource(&document.path.to_string_lossy(), Some(document.path.clone()));
        let model = self.add_model(resource);
        let outer = std::mem::take(&mut self.open_files);
        self.walk_document(document, model, Parent::Resource)?;
        self.open_files = outer;
        Ok(resource)
    }

    fn add_model(&mut self, resource: ResourceId) -> usize {
        self.models.push(Model { resource, ids: Ids::default(), steps: Vec::new(), templates: FxHashMap::default() });
        self.models.len() - 1
    }

    fn walk_document(&mut self, document: &Document, model: usize, parent: Parent) -> Result<()> {
        let is_definition = |node: &&Node| node.as_element().is_some_and(|element| element.name == ":template");
        for definition in document.nodes.iter().filter(is_definition).filter_map(Node::as_element) {
            let template = Template::new(definition, document.flavour)?;
            self.models[model].templates.insert(definition.value("name").into(), Rc::new(template));
        }
        self.open_files.push(self.loader.world.files.identity(&document.path));
        let place = Place { model, file: &document.path, parent };
        document.nodes.iter().filter(|node| !is_definition(node)).try_for_each(|node| self.walk(node, place))?;
        self.open_files.pop();
        Ok(())
    }

    fn walk(&mut self, node: &Node, place: Place) -> Result<()> {
        let limits = self.loader.world.limits;
        (self.depth, self.walked) = (self.depth + 1, self.walked + 1);
        if self.depth > limits.nesting {
            return Err(limits.refusal(Limit::Nesting, node.span()));
        }
        if self.walked > limits.objects {
            return Err(limits.refusal(Limit::Objects, node.span()));
        }
        self.expanded += if self.open_copies > 1 { BYTES_OF_ELEMENT } else { 0 };
        if self.expanded > limits.entity_expansion {
            return Err(limits.refusal(Limit::EntityExpansion, node.span()));
        }
        deeper(|| match node {
            Node::Instruction(instruction) => self.obey(instruction, place),
            Node::Element(element) => match self.with_files_read(element, place.file) {
                Some(filled) => self.walk_element(&filled, place),
                None => self.walk_element(element, place),
            },
        })?;
        self.depth -= 1;
        Ok(())
    }

    fn walk_element(&mut self, element: &Element, place: Place) -> Result<()> {
        if let Some(template) = self.models.iter().find_map(|model| model.templates.get(&element.name).cloned()) {
            let produced = template.apply(element, &mut self.scripts)?;
            return self.walk_copy(|session| produced.iter().try_for_each(|node| session.walk(node, place)));
        }
        let first_step = self.models[place.model].steps.len();
        let parent = self.interpret(element, place)?;
        let has_scope = self.models[place.model].steps[first_step..].iter().any(|step| matches!(step, Step::OpenScope));
        element.children.iter().try_for_each(|child| self.walk(child, Place { parent, ..place }))?;
        self.models[place.model].steps.extend(has_scope.then_some(Step::CloseScope));
        Ok(())
    }

    fn walk_copy(&mut self, walk: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.open_copies += 1;
        walk(self)?;
        self.open_copies -= 1;
        Ok(())
    }

    /// An attribute whose name ends in `_` names the file that holds its value.
    fn with_files_read(&mut self, element: &Element, from: &Path) -> Option<Element> {
        let mut filled = element.attributes.iter().any(|it| it.name.ends_with('_')).then(|| element.clone())?;
        for attribute in filled.attributes.iter_mut().filter(|it| it.name.ends_with('_')) {
            let source = self.loader.world.read(&beside(from, &attribute.value));
            if let Some(source) = self.tolerate(attribute.span, source) {
                attribute.value = trim(&source.text).replace("\r\n", "\n").into();
            }
        }
        Some(filled)
    }

    fn obey(&mut self, Instruction { target, data, span }: &Instruction, place: Place) -> Result<()> {
        let loader = self.loader;
        let file = || loader.file(data, place.file).map(|found| found.unwrap_or_else(|| beside(place.file, data)));
        match target.as_str() {
            "nsuri" => self.use_namespace(data, *span, place.file),
            "include" => self.include(&file()?, *span, place),
            "import" => self.import(data, &file()?, *span, place.file),
            "eol" => {
                let added = self.scripts.add_library(file()?);
                self.tolerate(*span, added);
                Ok(())
            }
            _ => Ok(()),
        }
        .map_err(|error| error.or_at(*span))
    }

    fn use_namespace(&mut self, uri: &str, span: Span, from: &Path) -> Result<()> {
        let found = self.loader.package(self.store, uri, from)?;
        let schema = self.store.schema();
        let Some(package) = found else {
            let known = schema.packages().map(|package| &schema[package].ns_uri);
            let unknown = Diagnostic::warning(span, format!("no metamodel has the namespace `{uri}`"));
            self.warnings.push(unknown.suggesting(uri, known));
            return Ok(());
        };
        for package in schema.packages_in(self.store.home(schema[package].object)) {
            if self.classes.admit(schema, package) {
                self.choices = Choices::default();
            }
        }
        Ok(())
    }

    fn include(&mut self, path: &Path, span: Span, place: Place) -> Result<()> {
        let identity = self.loader.world.files.identity(path);
        if self.open_files.contains(&identity) {
            return Err(Diagnostic::error(span, format!("`{}` includes itself", path.display())));
        }
        let Some(document) = self.document(path, span)? else { return Ok(()) };
        let walk = |session: &mut Self| session.walk_document(&document, place.model, place.parent);
        if self.included.insert(identity) { walk(self) } else { self.walk_copy(walk) }
    }

    fn import(&mut self, uri: &str, path: &Path, span: Span, from: &Path) -> Result<()> {
        let files = &self.loader.world.files;
        let is_it = |model: &Model| {
            self.store[model.resource].path.as_ref().is_some_and(|known| files.identity(known) == files.identity(path))
        };
        if self.models.iter().any(is_it) {
            return Ok(());
        }
        if crate::is_flexmi(path) {
            return self.document(path, span)?.map_or(Ok(()), |document| self.load(&document).map(drop));
        }
        let missing = || Diagnostic::error(span, format!("cannot find `{uri}` to import it"));
        let imported = self.loader.import(self.store, uri, from).and_then(|found| found.ok_or_else(missing));
        if let Some(resource) = self.tolerate(span, imported) {
            self.add_model(resource);
        }
        Ok(())
    }
}

fn beside(file: &Path, relative: &str) -> PathBuf {
    normalize(&file.parent().unwrap_or(Path::new("")).join(relative))
}
