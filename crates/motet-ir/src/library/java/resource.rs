//! EMF's `Resource` and `URI`, for reading.

use std::path::Path;
use std::rc::Rc;

use ecow::{EcoString, eco_format};
use motet_model::{Fragments, ObjectId, Paths, ResourceId, Store};
use rustc_hash::FxHashMap;

use super::Cursor;
use super::arguments::*;
use super::native::this;
use super::reflection::{E_OBJECT, object};
use crate::{Collection, CollectionKind, Equality, Native, Op, Outcome, Runtime, Value};

pub const CLASS: &str = "org.eclipse.emf.ecore.resource.Resource";
pub const URI_CLASS: &str = "org.eclipse.emf.common.util.URI";

#[derive(Debug)]
struct Resource(ResourceId);

impl Native for Resource {
    fn class_name(&self) -> &'static str {
        CLASS
    }
}

#[derive(Debug)]
struct Uri {
    /// A file's path, or for a built-in metamodel its namespace.
    base: EcoString,
    is_file: bool,
    fragment: Option<EcoString>,
}

impl Native for Uri {
    fn class_name(&self) -> &'static str {
        URI_CLASS
    }

    fn text(&self) -> EcoString {
        let fragment = self.fragment.as_ref().map(|fragment| eco_format!("#{fragment}")).unwrap_or_default();
        let path = self.base.replace(std::path::MAIN_SEPARATOR_STR, "/");
        match self.is_file && Path::new(path.as_str()).is_absolute() {
            true => eco_format!("file:/{}{fragment}", path.strip_prefix('/').unwrap_or(&path)),
            false => eco_format!("{path}{fragment}"),
        }
    }
}

/// Natives are equal only if they are the same, so each resource and each URI is made once in a run.
#[derive(Default)]
struct Made {
    resources: FxHashMap<ResourceId, Value>,
    uris: FxHashMap<EcoString, Value>,
}

pub fn value(runtime: &mut dyn Runtime, resource: ResourceId) -> Value {
    let known = runtime.state::<Made>().resources.entry(resource);
    known.or_insert_with(|| Value::Native(Rc::new(Resource(resource)))).clone()
}

pub fn id(value: &Value) -> Option<ResourceId> {
    value.as_native::<Resource>().map(|resource| resource.0)
}

fn shared(runtime: &mut dyn Runtime, uri: Uri) -> Value {
    runtime.state::<Made>().uris.entry(uri.text()).or_insert_with(|| Value::Native(Rc::new(uri))).clone()
}

pub fn uri(runtime: &mut dyn Runtime, resource: ResourceId, fragment: Option<EcoString>) -> Value {
    let resource = &runtime.store()[resource];
    let base = resource.path.as_ref().map_or_else(|| resource.name.clone(), |path| path.to_string_lossy().into());
    let uri = Uri { base, is_file: resource.path.is_some(), fragment };
    shared(runtime, uri)
}

pub const METHODS: &[Op] = &[
    Op::reads("java::getContents", &[NATIVE], |runtime, a| {
        let roots = runtime.store().roots(this::<Resource>(runtime, a)?.0).map(Value::from).collect();
        let mut contents = Collection::from_distinct(CollectionKind::Sequence, Equality::Java, roots);
        contents.read_only = true;
        Ok(contents.into())
    }),
    Op::reads("java::getAllContents", &[NATIVE], |runtime, a| {
        Ok(Cursor::over(runtime.store().descendants_of(this::<Resource>(runtime, a)?.0).map(Value::from).collect()))
    }),
    Op::reads("java::getURI", &[NATIVE], |runtime, a| {
        let resource = this::<Resource>(runtime, a)?.0;
        Ok(uri(runtime, resource, None))
    }),
    Op::reads("java::getURIFragment", &[NATIVE, E_OBJECT], |runtime, a| {
        Ok(Paths::new(runtime.store()).fragment(object(runtime, &a[1])?).into())
    }),
    Op::reads("java::getID", &[NATIVE, E_OBJECT], |runtime, a| {
        Ok(runtime.store().xmi_id(object(runtime, &a[1])?).into())
    }),
    Op::reads("java::getEObject", &[NATIVE, STR], |runtime, a| {
        Ok(Fragments::default().find(runtime.store(), this::<Resource>(runtime, a)?.0, a.text(1)).into())
    }),
    Op::reads("java::isLoaded", &[NATIVE], |_, _| Ok(true.into())),
];

pub const URI_METHODS: &[Op] = &[
    Op::pure("java::lastSegment", &[NATIVE], |runtime, a| {
        Ok(Path::new(this::<Uri>(runtime, a)?.base.as_str()).file_name().and_then(|name| name.to_str()).into())
    }),
    Op::pure("java::fileExtension", &[NATIVE], |runtime, a| {
        Ok(Path::new(this::<Uri>(runtime, a)?.base.as_str()).extension().and_then(|name| name.to_str()).into())
    }),
    Op::pure("java::toFileString", &[NATIVE], file),
    Op::pure("java::path", &[NATIVE], file),
    Op::pure("java::isFile", &[NATIVE], |runtime, a| Ok(this::<Uri>(runtime, a)?.is_file.into())),
    Op::pure("java::fragment", &[NATIVE], |runtime, a| Ok(this::<Uri>(runtime, a)?.fragment.clone().into())),
    Op::reads("java::trimFragment", &[NATIVE], |runtime, a| {
        let uri: &Uri = this(runtime, a)?;
        Ok(shared(runtime, Uri { base: uri.base.clone(), fragment: None, ..*uri }))
    }),
    Op::reads("java::trimFileExtension", &[NATIVE], |runtime, a| {
        let uri: &Uri = this(runtime, a)?;
        let base = Path::new(uri.base.as_str()).with_extension("").to_string_lossy().into();
        Ok(shared(runtime, Uri { base, fragment: uri.fragment.clone(), ..*uri }))
    }),
];

fn file(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let uri: &Uri = this(runtime, a)?;
    Ok(uri.is_file.then(|| uri.base.clone()).into())
}

/// The value of an object's ID attribute, if that is set.
pub fn intrinsic_id(store: &Store, object: ObjectId) -> Option<EcoString> {
    let attribute = store.class(object).id_attribute.filter(|&attribute| store.is_set(object, attribute))?;
    Some(store.schema().print(&store.get(object, attribute)))
}
