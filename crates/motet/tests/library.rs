//! The library, as another crate uses it.

use std::fs;
use std::path::{Path, PathBuf};

use motet::{ErrorKind, Outcome, Project};
use tempfile::TempDir;

fn example(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(path)
}

/// A project whose program fails for a book without an author.
fn library(tests: &str) -> (TempDir, Project) {
    let folder = tempfile::tempdir().unwrap();
    let config = "[metamodels]\nBooks = \"Books.emf\"\n[programs]\nCredits = { file = \"credits.eol\", sources = { IN = \"Books\" } }";
    for (name, text) in [
        ("motet.toml", config),
        (
            "Books.emf",
            "@namespace(uri=\"books\", prefix=\"b\") package Books; class Book { attr String[1] title; val Author author; } class Author { attr String name; }",
        ),
        ("credits.eol", "for (book in Book.all) {\n  book.author.name.println();\n}"),
        ("signed.objects", r#"Book { title = "Emma", author = Author { name = "Jane" } }"#),
        ("blank.objects", "\nBook {}"),
        ("books.motet", tests),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let project = Project::open(folder.path()).unwrap();
    (folder, project)
}

#[test]
fn a_model_is_validated_and_survives_saving() {
    let (folder, project) = library("");
    let violations = project.load(folder.path().join("blank.objects")).unwrap().validate().unwrap();
    let [violation] = &violations[..] else { panic!("{violations:?}") };
    assert_eq!((violation.rule.as_str(), violation.feature.as_deref()), ("multiplicity", Some("title")));
    assert_eq!(violation.location.as_ref().unwrap().line, 2);

    let model = project.load(folder.path().join("signed.objects")).unwrap();
    assert_eq!(model.validate().unwrap(), []);
    for name in ["copy.xmi", "copy.objects"] {
        model.save(folder.path().join(name)).unwrap();
        assert_eq!(project.load(folder.path().join(name)).unwrap().to_string(), model.to_string());
    }
    assert_eq!(project.load(folder.path().join("Books.emf")).unwrap().validate().unwrap(), []);
}

#[test]
fn a_run_gives_models_and_files() {
    let project = Project::open(example("families")).unwrap();
    let run = project.run("F2P", &[("Families", &example("families/models/sample.xmi"))]).unwrap();
    assert!(run.models["Persons"].to_string().contains("Female"));
    assert_eq!(run.models["Persons"].validate().unwrap(), []);

    let project = Project::open(example("tables")).unwrap();
    let run = project.run("Schema", &[("IN", &example("tables/models/library.objects"))]).unwrap();
    assert_eq!(Vec::from_iter(run.files.keys()), ["author.sql", "book.sql"]);
    assert!(run.files["book.sql"].starts_with(b"CREATE TABLE"));
}

#[test]
fn an_error_tells_a_fault_of_the_program_from_a_refusal() {
    let (folder, project) = library("");
    let run = |input: &str| project.run("Credits", &[("IN", &folder.path().join(input))]);
    assert_eq!(run("signed.objects").unwrap().printed, "Jane\n");
    let fault = run("blank.objects").unwrap_err();
    assert_eq!((fault.kind, fault.location.as_ref().unwrap().line), (ErrorKind::Program, 2));
    assert!(fault.to_string().contains("book.author.name"), "{fault}");

    let no_project = Project::open(folder.path().join("nowhere")).unwrap_err();
    let refusals =
        [run("missing.xmi"), project.run("Credits", &[]), project.run("Debits", &[])].map(Result::unwrap_err);
    for refusal in refusals.into_iter().chain([no_project]) {
        assert_eq!(refusal.kind, ErrorKind::Refused, "{refusal}");
    }
}

#[test]
fn tests_have_outcomes_and_none_is_no_pass() {
    let (_folder, project) = library(
        r#"test "titled" of Books { Book { title = "Emma" } }
           test "untitled" of Books { Book {} }
           skip test "later" of Books { Book {} }"#,
    );
    let results = project.test("").unwrap();
    let outcomes = Vec::from_iter(results.iter().map(|result| result.outcome));
    assert_eq!(outcomes, [Outcome::Passed, Outcome::Failed, Outcome::Skipped]);
    assert!(results[1].message.contains("title") && results[1].location.as_ref().unwrap().line == 2);
    assert_eq!(project.test("unti").unwrap().len(), 1);
    assert_eq!(project.test("typo").unwrap_err().message, "`typo` is in no test's name");
    assert_eq!(library("").1.test("").unwrap_err().message, "there are no tests here");
    assert_eq!(library("test {").1.test("").unwrap_err().location.unwrap().line, 1);
}

#[test]
fn threads_share_a_project() {
    let (folder, project) = library("");
    let run = || project.run("Credits", &[("IN", &folder.path().join("signed.objects"))]).unwrap();
    let runs = std::thread::scope(|scope| [scope.spawn(run), scope.spawn(run)].map(|thread| thread.join().unwrap()));
    assert_eq!(runs.map(|run| run.printed), ["Jane\n"; 2]);
}
