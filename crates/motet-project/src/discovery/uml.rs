//! Finding the files of UML2, which the user supplies: loose in a folder, or in the jars of an Eclipse.

use std::path::{Path, PathBuf};

use motet_base::Files;

use super::archives::is_archive;
use super::{Discovery, nearby};

/// Where the plug-ins of UML2 keep their files.
const INSIDE: [&str; 5] = ["", "model", "libraries", "profiles", "metamodels"];

/// The file of a name in a folder or a jar, or in the newest plug-in of UML2 that the folder holds.
pub(super) fn file_in(files: &dyn Files, place: &Path, name: &str) -> Option<PathBuf> {
    let inside = |top: &Path| INSIDE.iter().map(|folder| top.join(folder).join(name)).find(|path| files.is_file(path));
    inside(place).or_else(|| {
        let is_of_uml2 = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            ["org.eclipse.uml2.uml", "org.eclipse.uml2.types"].iter().any(|start| name.starts_with(start))
                && !name.contains(".source")
        };
        files.list(place).ok()?.into_iter().rev().filter(is_of_uml2).find_map(|plugin| inside(&plugin))
    })
}

/// The folder that a file lies in or, if it is part of a plug-in, the folder of that.
fn folder_around(path: &Path) -> PathBuf {
    let is_plugin = |it: &&Path| {
        is_archive(it) || it.file_name().is_some_and(|name| name.to_string_lossy().starts_with("org.eclipse.uml2."))
    };
    path.ancestors().find(is_plugin).unwrap_or(path).parent().unwrap_or(Path::new("")).to_owned()
}

/// The folders of plug-ins that Eclipse and Papyrus are usually installed with.
fn installations(files: &dyn Files) -> Vec<PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    let mut tops = Vec::from_iter(std::env::var_os("ECLIPSE_HOME").map(PathBuf::from));
    tops.extend([".p2/pool", "eclipse", "Papyrus"].map(|folder| home.join(folder)));
    tops.extend(files.list(&home.join("eclipse")).unwrap_or_default().into_iter().map(|it| it.join("eclipse")));
    tops.extend(["/opt/eclipse", "/usr/lib/eclipse", "/usr/share/eclipse"].map(PathBuf::from));
    tops.extend(["Eclipse", "Papyrus"].map(|name| format!("/Applications/{name}.app/Contents/Eclipse").into()));
    tops.into_iter().map(|top| top.join("plugins")).collect()
}

impl Discovery {
    /// A file of UML2 by its name: with what was given, around the file that asks, in the project, or on the machine.
    pub(crate) fn uml_file(&self, name: &str, from: &Path) -> Option<PathBuf> {
        let files = &*self.world.files;
        let mut places = Vec::new();
        for file in self.given().filter(|file| !file.is_ecore_itself()) {
            places.extend(self.is_container(file).then(|| file.path.clone()));
            places.extend((!files.is_dir(&file.path)).then(|| folder_around(&file.path)));
        }
        places.push(folder_around(from));
        for folder in [self.folder_of(from), self.root.clone()].iter().flat_map(|it| nearby::enclosing(files, it)) {
            places.extend(["", "lib/uml2", "lib"].map(|inner| folder.join(inner)));
        }
        places.extend(std::env::var_os("MOTET_UML").map(PathBuf::from));
        let find = |places: Vec<PathBuf>| places.iter().find_map(|place| file_in(files, place, name));
        find(places).or_else(|| find(installations(files)))
    }
}
