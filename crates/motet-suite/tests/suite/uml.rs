//! UML, on the project in `uml/`, whose metamodel is a small stand-in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Changes, World};
use motet_model::compare::{Order, Side, same};
use motet_project::{Flags, Project, Subject};
use motet_suite::{Options, TestResult, Verdict};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/uml").join(name)
}

fn run(name: &str) -> (String, Vec<TestResult>) {
    let search = motet_search::Options { patience: 50, ..Default::default() };
    super::run(World::on_disk(), &path(name), Options { search, ..Options::default() })
}

#[track_caller]
fn check_passes(name: &str, cases: usize) {
    let (report, results) = run(name);
    assert_eq!(results.iter().filter(|result| result.verdict == Verdict::Passed).count(), cases, "{report}");
    assert_eq!(results.len(), cases, "{report}");
}

#[test]
fn models_have_derived_features_and_stereotypes() {
    check_passes("models.motet", 6);
}

#[test]
fn programs_read_and_change_models() {
    check_passes("programs.motet", 4);
}

#[test]
fn a_generator_of_sql_passes_its_nine_suites() {
    check_passes("schema.motet", 9);
}

#[test]
fn searches_apply_the_profile() {
    let (report, _) = run("searches.motet");
    assert!(report.contains("ok inputs obey the profile: every input within scope 2"), "{report}");
    assert!(
        report.contains("failed a needle in a tag") && report.contains("Class <<Table { rows = 4321 }>> {}"),
        "{report}"
    );
}

#[test]
fn a_written_file_names_its_profile_and_library_and_reads_back() {
    let project = Project::open(Arc::new(World::on_disk()), &path("old.uml"), Flags::default()).unwrap();
    let opened = project.open_models(&[path("old.uml")]).unwrap();
    let (mut store, folder) = (opened.store, tempfile::tempdir().unwrap());
    let copy = folder.path().join("copy.uml");
    store.set_path(opened.resources[0], copy.clone());
    let mut changes = Changes::default();
    project.write_model(&store, opened.resources[0], &mut changes).unwrap();
    changes.commit().unwrap();
    let text = std::fs::read_to_string(&copy).unwrap();
    for part in
        ["uml2/5.0.0/UML", "db.profile.uml#_definition", "pathmap://UML_LIBRARIES/", r#"value="*""#, r#"since="1999""#]
    {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    let read = project.loader().model(&mut store, &copy).unwrap();
    let [written, read] = [opened.resources[0], read].map(|resource| Side { store: &store, resource });
    assert!(same(written, read, Order::AsDeclared));
}

#[test]
fn a_missing_metamodel_is_explained() {
    let world = World::in_memory([("a.uml", r#"<uml:Model xmlns:uml="http://www.eclipse.org/uml2/4.0.0/UML"/>"#)]);
    let project = Project::open(Arc::new(world), "a.uml".as_ref(), Flags::default()).unwrap();
    let error = project.open_models(&["a.uml".into()]).err().unwrap();
    assert!(project.world.render(&error).contains("`lib/uml2/`"));
}

#[test]
fn a_missing_metamodel_is_explained_when_a_template_names_it() {
    let world = World::in_memory([("g.mtl", "[module g('http://www.eclipse.org/uml2/5.0.0/UML')/]")]);
    let project = Project::open(Arc::new(world), "g.mtl".as_ref(), Flags::default()).unwrap();
    let error = Subject::of_program(&project, &project.program("g.mtl".as_ref()).unwrap()).err().unwrap();
    assert!(project.world.render(&error).contains("`lib/uml2/`"));
}
