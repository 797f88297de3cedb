//! The names of UML2's own files and namespaces, in all their versions.

use ecow::{EcoString, eco_format};

use crate::{ResourceId, Store};

/// What the namespaces of UML2 start with, in all its versions.
pub(super) const NS_START: &str = "http://www.eclipse.org/uml2/";
pub const NS_URI: &str = "http://www.eclipse.org/uml2/5.0.0/UML";
pub const STANDARD_NS_URI: &str = "http://www.eclipse.org/uml2/5.0.0/UML/Profile/Standard";
pub const TYPES_NS_URI: &str = "http://www.eclipse.org/uml2/5.0.0/Types";

pub const HOW_TO_GET: &str = "UML's metamodel is not part of motet: copy the jars `org.eclipse.uml2.types`, `.uml`, \
    `.uml.resources` and `.uml.profile.standard` (UML2 5.x) from Eclipse's `plugins` folder into `lib/uml2/` of the \
    project, or set MOTET_UML to a folder that has them";

const METAMODELS: [(&str, &str); 3] =
    [("UML.ecore", NS_URI), ("Types.ecore", TYPES_NS_URI), ("Standard.ecore", STANDARD_NS_URI)];

/// The models that come with UML2, each with its `pathmap`.
const MODELS: [(&str, &str); 9] = [
    ("UMLPrimitiveTypes.library.uml", "UML_LIBRARIES"),
    ("EcorePrimitiveTypes.library.uml", "UML_LIBRARIES"),
    ("JavaPrimitiveTypes.library.uml", "UML_LIBRARIES"),
    ("XMLPrimitiveTypes.library.uml", "UML_LIBRARIES"),
    ("UML.metamodel.uml", "UML_METAMODELS"),
    ("Ecore.metamodel.uml", "UML_METAMODELS"),
    ("Standard.profile.uml", "UML_PROFILES"),
    ("Ecore.profile.uml", "UML_PROFILES"),
    ("UML2.profile.uml", "UML_PROFILES"),
];

/// What a namespace of any version of UML2, or of the OMG's UML, is called today.
pub fn current_namespace(ns_uri: &str) -> Option<&'static str> {
    if let Some(version) = ns_uri.strip_prefix("http://www.omg.org/spec/UML/") {
        return match version.split_once('/') {
            None => Some(NS_URI),
            Some((_, name)) => (name.starts_with("StandardProfile") && !name.contains('.')).then_some(STANDARD_NS_URI),
        };
    }
    match ns_uri.strip_prefix(NS_START)?.split_once('/')? {
        ("1.0.0", _) => None,
        (_, "UML") => Some(NS_URI),
        (_, "Types") => Some(TYPES_NS_URI),
        (_, "UML/Profile/Standard" | "UML/Profile/L2" | "UML/Profile/L3" | "Standard/1") => Some(STANDARD_NS_URI),
        _ => None,
    }
}

/// The name of the file of UML2 that a namespace or a URI without fragment means.
pub fn own_file(uri: &str) -> Option<&'static str> {
    if let Some(ns_uri) = current_namespace(uri) {
        return METAMODELS.iter().find(|metamodel| metamodel.1 == ns_uri).map(|metamodel| metamodel.0);
    }
    let (place, name) = uri.rsplit_once('/')?;
    let name = match name {
        "StandardL2.profile.uml" | "StandardL3.profile.uml" | "StandardProfile.xmi" => "Standard.profile.uml",
        "PrimitiveTypes.xmi" => "UMLPrimitiveTypes.library.uml",
        "UML.xmi" => "UML.metamodel.uml",
        name => name,
    };
    let is_own = ["pathmap://UML_", "org.eclipse.uml2.", "www.omg.org/spec/UML/"].iter().any(|it| place.contains(it));
    METAMODELS.iter().chain(&MODELS).map(|file| file.0).find(|&file| is_own && file == name)
}

/// The URI of a model that comes with UML2, by its file's name.
pub fn pathmap(file_name: &str) -> Option<EcoString> {
    MODELS.iter().find(|model| model.0 == file_name).map(|(name, place)| eco_format!("pathmap://{place}/{name}"))
}

impl Store {
    /// The URI by which Eclipse knows a resource wherever its file lies, if it is one of UML2's own.
    pub fn uml_uri(&self, resource: ResourceId) -> Option<EcoString> {
        self.schema().uml()?;
        let name = self[resource].path.as_ref()?.file_name()?.to_str()?;
        let declared = self.text(self.roots(resource).next()?, crate::ecore::NS_URI);
        declared.and_then(current_namespace).map(Into::into).or_else(|| pathmap(name))
    }
}
