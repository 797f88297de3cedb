//! Prints a metamodel as Emfatic.
//!
//! The text is read back and compared with the metamodel, so that nothing is lost in silence.

use motet_base::{Diagnostic, Limits, Result, World, deeper};
use motet_model::compare::{self, Order, Side};
use motet_model::ecore::{self, *};
use motet_model::{Datum, FeatureId, ObjectId, ResourceId, Store};

use super::lexer::{closing_quote, is_word};
use super::scope::{Scope, type_parameters};
use super::vocabulary::{LABELS, MODIFIERS, is_keyword};
use crate::uri;

/// The text of a resource that holds one package. Imports are relative to the resource's path.
pub fn write(store: &Store, resource: ResourceId) -> Result<String> {
    let roots: Vec<_> = store.roots(resource).take(2).collect();
    let package = match roots[..] {
        [only] if store.is_kind_of(only, PACKAGE) => only,
        [only] => return Err(unsayable(store, only, "a root that is no package")),
        [.., second] => return Err(unsayable(store, second, "a second root in one file")),
        [] => return Err(Diagnostic::plain("Emfatic cannot express a file without a package")),
    };
    let mut writer = Writer { store, scope: Scope::new(store.schema(), Vec::new()), text: String::new(), depth: 0 };
    writer.members(package)?;
    let body = std::mem::take(&mut writer.text);
    writer.namespace(package)?;
    writer.line(&format!(
        "package {};",
        writer.path(package, writer.text_of(package, NAME, "a package without a name")?)?
    ));
    let imported = writer.scope.imported[1..].iter().map(|&package| store.home(package));
    let imports: Vec<_> = imported.map(|other| (location(store, resource, other), other)).collect();
    for (index, (uri, _)) in imports.iter().enumerate() {
        writer.line(&format!("{}import \"{uri}\";", if index == 0 { "\n" } else { "" }));
    }
    let text = writer.text + &body;
    check(store, resource, &text, &imports)?;
    Ok(text)
}

fn location(store: &Store, from: ResourceId, to: ResourceId) -> String {
    match &store[to].path {
        Some(path) => uri::relative(path, store[from].path.as_deref()),
        None => store[to].name.to_string(),
    }
}

fn check(store: &Store, resource: ResourceId, text: &str, imports: &[(String, ResourceId)]) -> Result<()> {
    let source = World::in_memory([]).add(store[resource].path.clone().unwrap_or_default(), text);
    let (mut copy, limits) = (store.clone(), Limits { nesting: u64::MAX, ..Limits::default() });
    let find = |_: &mut Store, uri: &str| Ok(imports.iter().find(|import| import.0 == uri).map(|import| import.1));
    let read_back = super::build(&mut copy, &source, limits, find)
        .map_err(|error| Diagnostic::plain(format!("Emfatic cannot express this metamodel: {}", error.message)))?;
    let (written, read) = (Side { store, resource }, Side { store: &copy, resource: read_back });
    let Some(lost) = compare::differences(written, read, Order::AsDeclared).into_iter().next() else { return Ok(()) };
    let what = lost.feature.map_or("this".into(), |feature| format!("this `{}`", store.schema()[feature].name));
    let element = lost.expected.or(store.roots(resource).next());
    Err(element
        .map_or(Diagnostic::plain(&lost.message), |element| unsayable(store, element, &what).with_note(lost.message)))
}

fn unsayable(store: &Store, element: ObjectId, what: &str) -> Diagnostic {
    let mut names: Vec<_> =
        std::iter::once(element).chain(store.ancestors(element)).filter_map(|id| store.text(id, NAME)).collect();
    names.reverse();
    Diagnostic::error(store.span(element), format!("Emfatic cannot express {what}, at `{}`", names.join(".")))
}

struct Writer<'a> {
    store: &'a Store,
    scope: Scope,
    text: String,
    depth: usize,
}

impl<'a> Writer<'a> {
    fn line(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n("  ", if line.is_empty() { 0 } else { self.depth }).chain([line, "\n"]));
    }

    fn list(&self, element: ObjectId, feature: FeatureId) -> Vec<ObjectId> {
        self.store.stored(element, feature).objects().collect()
    }

    fn text_of(&self, element: ObjectId, feature: FeatureId, lack: &str) -> Result<&'a str> {
        self.store.text(element, feature).ok_or_else(|| unsayable(self.store, element, lack))
    }

    fn block(
        &mut self,
        head: &str,
        items: Vec<ObjectId>,
        mut item: impl FnMut(&mut Self, ObjectId) -> Result<()>,
    ) -> Result<()> {
        if items.is_empty() {
            self.line(&format!("{head} {{}}"));
            return Ok(());
        }
        self.line(&format!("{head} {{"));
        self.depth += 1;
        items.into_iter().try_for_each(|element| deeper(|| item(self, element)))?;
        self.depth -= 1;
        self.line("}");
        Ok(())
    }

    fn members(&mut self, package: ObjectId) -> Result<()> {
        self.declarations(package).into_iter().try_for_each(|element| self.declaration(element))
    }

    fn declarations(&self, package: ObjectId) -> Vec<ObjectId> {
        [CLASSIFIERS, SUBPACKAGES].map(|list| self.list(package, list)).concat()
    }

    fn namespace(&mut self, package: ObjectId) -> Result<()> {
        let uri = self.quoted(package, self.text_of(package, NS_URI, "a package without an `nsURI`")?)?;
        let prefix = self.quoted(package, self.text_of(package, NS_PREFIX, "a package without an `nsPrefix`")?)?;
        self.line(&format!("@namespace(uri={uri}, prefix={prefix})"));
        self.annotate(package)
    }

    fn declaration(&mut self, element: ObjectId) -> Result<()> {
        if !self.text.ends_with("{\n") {
            self.line("");
        }
        let (store, name) = (self.store, self.name(element)?);
        if store.is_kind_of(element, PACKAGE) {
            self.namespace(element)?;
            return self.block(&format!("package {name}"), self.declarations(element), Self::declaration);
        }
        self.annotate(element)?;
        if store.is_kind_of(element, CLASS) {
            self.class(element, &name)
        } else if store.is_kind_of(element, ENUM) {
            self.block(&format!("enum {name}"), self.list(element, LITERALS), Self::literal)
        } else {
            let java = self
                .java_class(element)
                .ok_or_else(|| unsayable(store, element, "a data type without a Java class"))?;
            let modifier = if store.flag(element, SERIALIZABLE) { "" } else { "transient " };
            self.line(&format!("{modifier}datatype {name} : {};", self.path_or_quoted(element, &java)?));
            Ok(())
        }
    }

    fn java_class(&self, classifier: ObjectId) -> Option<String> {
        self.store.get(classifier, INSTANCE_CLASS_NAME).as_str().map(str::to_owned)
    }

    fn literal(&mut self, literal: ObjectId) -> Result<()> {
        let value = self.store.get(literal, LITERAL_VALUE).as_int().filter(|&value| value >= 0);
        let value = value.ok_or_else(|| unsayable(self.store, literal, "a negative value"))?;
        self.annotate(literal)?;
        self.line(&format!("{} = {value};", self.name(literal)?));
        Ok(())
    }

    fn class(&mut self, class: ObjectId, name: &str) -> Result<()> {
        let (store, java) = (self.store, self.java_class(class));
        let members = [STRUCTURAL_FEATURES, OPERATIONS].map(|list| self.list(class, list)).concat();
        let is_bare = |element, allowed: &[FeatureId]| {
            let mut written =
                store.class(element).features.iter().filter(|&&feature| store.schema()[feature].is_saved());
            written.all(|feature| allowed.contains(feature) || !store.is_set(element, *feature))
        };
        let is_part =
            |part, name| store.text(part, NAME) == Some(name) && is_bare(part, &[NAME, TYPE, LOWER_BOUND, UPPER_BOUND]);
        if let [key, value] = members[..]
            && java.as_deref() == Some(MAP_ENTRY)
            && is_bare(class, &[NAME, ANNOTATIONS, INSTANCE_CLASS_NAME, STRUCTURAL_FEATURES])
            && is_part(key, "key")
            && is_part(value, "value")
        {
            let line = format!("mapentry {name} : {} -> {};", self.typed(key)?, self.typed(value)?);
            self.line(&line);
            return Ok(());
        }
        let head = [
            if store.flag(class, ABSTRACT) { "abstract " } else { "" },
            if store.flag(class, INTERFACE) { "interface " } else { "class " },
            name,
            &self.type_parameters(class)?,
            &self.types(" extends ", ", ", class, &[GENERIC_SUPER_TYPES, SUPER_TYPES])?,
            &java.map_or(Ok(String::new()), |java| self.path(class, &java).map(|path| format!(" : {path}")))?,
        ];
        self.block(&head.concat(), members, Self::member)
    }

    fn member(&mut self, member: ObjectId) -> Result<()> {
        let (store, name) = (self.store, self.name(member)?);
        self.annotate(member)?;
        let rest = if store.is_kind_of(member, OPERATION) {
            self.operation(member, &name)?
        } else if store.is_kind_of(member, ATTRIBUTE) {
            format!("attr {} {name}{}", self.typed(member)?, self.default(member)?)
        } else {
            let keyword = if store.flag(member, CONTAINMENT) { "val" } else { "ref" };
            let opposite = store.target(member, OPPOSITE).map(|opposite| self.name(opposite)).transpose()?;
            format!(
                "{keyword} {}{} {name}",
                self.typed(member)?,
                opposite.map(|name| format!("#{name}")).unwrap_or_default()
            )
        };
        self.line(&format!("{}{rest};", self.modifiers(member)));
        Ok(())
    }

    fn operation(&mut self, operation: ObjectId, name: &str) -> Result<String> {
        let generics = self.type_parameters(operation)?;
        let result = if self.store.target(operation, TYPE).is_some() { self.typed(operation)? } else { "void".into() };
        let parameters = self.list(operation, PARAMETERS).into_iter().map(|parameter| {
            let annotations: String = self.annotations(parameter)?.into_iter().map(|text| text + " ").collect();
            Ok(format!(
                "{annotations}{}{} {}",
                self.modifiers(parameter),
                self.typed(parameter)?,
                self.name(parameter)?
            ))
        });
        let parameters = parameters.collect::<Result<Vec<_>>>()?.join(", ");
        let exceptions = self.types(" throws ", ", ", operation, &[GENERIC_EXCEPTIONS, EXCEPTIONS])?;
        Ok(format!(
            "op {generics}{}{result} {name}({parameters}){exceptions}",
            if generics.is_empty() { "" } else { " " }
        ))
    }

    fn default(&self, attribute: ObjectId) -> Result<String> {
        let Some(text) = self.store.text(attribute, DEFAULT_VALUE_LITERAL) else { return Ok(String::new()) };
        let digits = text.strip_prefix('-').unwrap_or(text);
        let is_bare =
            matches!(text, "true" | "false") || !digits.is_empty() && digits.bytes().all(|c| c.is_ascii_digit());
        Ok(format!(" = {}", if is_bare { text.into() } else { self.quoted(attribute, text)? }))
    }

    fn modifiers(&self, element: ObjectId) -> String {
        let given = MODIFIERS.iter().filter(|modifier| self.store.is_set(element, modifier.1));
        given
            .flat_map(|&(word, flag, value)| {
                [if self.store.flag(element, flag) == value { "" } else { "!" }, word, " "]
            })
            .collect()
    }

    fn annotate(&mut self, element: ObjectId) -> Result<()> {
        self.annotations(element)?.iter().for_each(|annotation| self.line(annotation));
        Ok(())
    }

    fn annotations(&self, element: ObjectId) -> Result<Vec<String>> {
        let detail = |entry| {
            let key = self.path_or_quoted(entry, self.text_of(entry, DETAIL_KEY, "a detail without a key")?)?;
            let value = self.text_of(entry, DETAIL_VALUE, "a detail without a value")?.replace('"', "\\\"");
            Ok(format!("{key}={}", self.quoted(entry, &value)?))
        };
        let annotation = |annotation| {
            let source = self.text_of(annotation, SOURCE, "an annotation without a source")?;
            let source = self.path_or_quoted(
                annotation,
                LABELS.iter().find(|label| label.1 == source).map_or(source, |label| label.0),
            )?;
            let details = self.list(annotation, DETAILS).into_iter().map(detail).collect::<Result<Vec<_>>>()?;
            Ok(if details.is_empty() { format!("@{source}") } else { format!("@{source}({})", details.join(", ")) })
        };
        self.list(element, ANNOTATIONS).into_iter().map(annotation).collect()
    }

    fn type_parameters(&mut self, owner: ObjectId) -> Result<String> {
        let parameters = type_parameters(self.store, owner).map(|list| self.list(owner, list)).unwrap_or_default();
        let bounded = |parameter| Ok(self.name(parameter)? + &self.types(" extends ", " & ", parameter, &[BOUNDS])?);
        let parameters = parameters.into_iter().map(bounded).collect::<Result<Vec<_>>>()?;
        Ok(if parameters.is_empty() { String::new() } else { format!("<{}>", parameters.join(", ")) })
    }

    /// The types in the first of some features that holds any, after a prefix.
    fn types(&mut self, prefix: &str, separator: &str, site: ObjectId, features: &[FeatureId]) -> Result<String> {
        let Some(types) = features.iter().map(|&feature| self.list(site, feature)).find(|types| !types.is_empty())
        else {
            return Ok(String::new());
        };
        let names = types.into_iter().map(|ty| deeper(|| self.type_name(site, ty))).collect::<Result<Vec<_>>>()?;
        Ok(format!("{prefix}{}", names.join(separator)))
    }

    fn typed(&mut self, element: ObjectId) -> Result<String> {
        let name = self.types("", "", element, &[TYPED_GENERIC_TYPE, TYPE])?;
        if name.is_empty() {
            return Err(unsayable(self.store, element, "an element without a type"));
        }
        let bounds = match [LOWER_BOUND, UPPER_BOUND]
            .map(|bound| self.store.get(element, bound))
            .each_ref()
            .map(Datum::as_int)
        {
            [Some(0), Some(1)] => return Ok(name),
            [Some(0), Some(-1)] => "*".into(),
            [Some(1), Some(-1)] => "+".into(),
            [Some(lower @ 0..), Some(-1)] => format!("{lower}..*"),
            [Some(lower @ 0..), Some(-2)] => format!("{lower}..?"),
            [Some(lower @ 0..), Some(upper)] if lower == upper => format!("{lower}"),
            [Some(lower @ 0..), Some(upper @ 0..)] => format!("{lower}..{upper}"),
            _ => return Err(unsayable(self.store, element, "a negative bound")),
        };
        Ok(format!("{name}[{bounds}]"))
    }

    /// A generic type, a classifier or a type parameter.
    fn type_name(&mut self, site: ObjectId, ty: ObjectId) -> Result<String> {
        if !self.store.is_kind_of(ty, GENERIC_TYPE) {
            return self.shortest_name(site, ty);
        }
        let name = self.types("", "", ty, &[GENERIC_CLASSIFIER, GENERIC_PARAMETER])?;
        if name.is_empty() {
            let upper = self.types(" extends ", "", ty, &[GENERIC_UPPER_BOUND])?;
            return Ok(format!("?{upper}{}", self.types(" super ", "", ty, &[GENERIC_LOWER_BOUND])?));
        }
        let arguments = self.types("<", ", ", ty, &[TYPE_ARGUMENTS])?;
        Ok(format!("{name}{arguments}{}", if arguments.is_empty() { "" } else { ">" }))
    }

    /// Imports the type's file, if it is another.
    fn shortest_name(&mut self, site: ObjectId, ty: ObjectId) -> Result<String> {
        let store = self.store;
        if store.is_proxy(ty) {
            return Err(unsayable(store, site, "a type that is unresolved"));
        }
        let root = store.ancestors(ty).last().unwrap_or(ty);
        if store.home(ty) != store.home(site)
            && store.home(ty) != ecore::resource()
            && !self.scope.imported.contains(&root)
        {
            self.scope.imported.push(root);
        }
        let mut names: Vec<_> =
            self.scope.basic.iter().filter(|basic| basic.1 == ty).map(|basic| basic.0.to_owned()).collect();
        let mut qualified = self.name(ty)?;
        names.extend([qualified.clone(), format!("~{}", qualified.trim_start_matches('~'))]);
        for package in store.ancestors(ty).filter(|&ancestor| store.is_kind_of(ancestor, PACKAGE)) {
            qualified = format!("{}.{qualified}", self.path(package, store.text(package, NAME).unwrap_or_default())?);
            names.push(qualified.clone());
        }
        let name = names.into_iter().find(|name| self.scope.find(store, site, name) == Some(ty));
        name.ok_or_else(|| unsayable(store, site, &format!("the type `{qualified}`, which another of that name hides")))
    }

    fn name(&self, element: ObjectId) -> Result<String> {
        let name = self.text_of(element, NAME, "an element without a name")?;
        word(name).ok_or_else(|| unsayable(self.store, element, &format!("the name `{name}`")))
    }

    fn path(&self, element: ObjectId, path: &str) -> Result<String> {
        let step = |step: &str| {
            let name = step.strip_suffix(['.', '$']).unwrap_or(step);
            Some(word(name)? + &step[name.len()..])
        };
        let steps = path.split_inclusive(['.', '$']).map(step).collect::<Option<String>>();
        let whole = steps.filter(|_| !path.is_empty() && !path.ends_with(['.', '$']));
        whole.ok_or_else(|| unsayable(self.store, element, &format!("the name `{path}`")))
    }

    fn path_or_quoted(&self, element: ObjectId, text: &str) -> Result<String> {
        self.path(element, text).or_else(|_| self.quoted(element, text))
    }

    /// Emfatic has no escapes that it takes out again, so a text must be one that can stand as it is.
    fn quoted(&self, element: ObjectId, text: &str) -> Result<String> {
        let quoted = format!("\"{text}\"");
        if closing_quote(&quoted[1..]) != Some(text.len()) {
            return Err(unsayable(self.store, element, "a text with a quote or a backslash in this place"));
        }
        if text.contains('\r') {
            return Err(unsayable(self.store, element, "a text with a carriage return"));
        }
        Ok(quoted)
    }
}

fn word(name: &str) -> Option<String> {
    is_word(name).then(|| if is_keyword(name) { format!("~{name}") } else { name.to_owned() })
}
