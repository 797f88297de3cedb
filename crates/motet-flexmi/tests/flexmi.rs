//! Flexmi files, and the models and messages that they give.

use std::path::Path;

use motet_base::{Diagnostic, Limits, MemoryFiles, NoResolver, World};
use motet_formats::Loader;
use motet_model::{FeatureKind, ObjectId, Schema, Store};

const METAMODEL: &str = r#"
@namespace(uri="plan", prefix="plan") package plan;
class Project { attr String name; attr String[*] tags; val Task[*] tasks; val Person[*] people; val Note note; }
class Task { attr String name; attr int start; attr int duration; attr boolean done; attr Size size; ref Person[*] team; val Task[*] parts; }
class Milestone extends Task { ref Task after; }
class Person { id attr String login; attr String name; }
class Note { attr String author; attr String text; }
enum Size { Small; Medium; Large; }
"#;

/// `Class(feature=value …)`. A reference shows its target's first value.
fn brief(store: &Store, object: ObjectId) -> String {
    let schema = store.schema();
    let set =
        |object| store.class(object).features.iter().copied().filter(move |&feature| store.is_set(object, feature));
    let feature = |feature| {
        let values = store.values(object, feature);
        let values = values.iter().map(|value| match (value.as_object(), schema[feature].kind) {
            (Some(child), FeatureKind::Containment) => brief(store, child),
            (Some(target), _) => {
                set(target).take(2).map(|first| schema.print(&store.get(target, first)).to_string()).collect()
            }
            (None, _) => schema.print(&value).into(),
        });
        format!("{}={}", schema[feature].name, values.collect::<Vec<_>>().join(","))
    };
    format!("{}({})", store.class(object).name, set(object).map(feature).collect::<Vec<_>>().join(" "))
}

/// Loads the first file. Expects its roots and then its warnings, or else its error, each after its line.
#[track_caller]
fn check_files(files: &[(&str, &str)], expected: &str) {
    let mut memory = MemoryFiles::default();
    files.iter().chain(&[("plan.emf", METAMODEL)]).for_each(|&(path, text)| memory.insert(path, text));
    let world = World::new(memory, Limits { nesting: 50, entity_expansion: 1000, ..Limits::default() });
    let loader = Loader::new(&world, &NoResolver);
    let mut store = Store::new(loader.metamodels(&Schema::ecore(), &["plan.emf".into()]).unwrap().0);
    let message =
        |said: &Diagnostic| format!("{}: {}", world.location(said.span).map_or(0, |place| place.line), said.message);
    let actual = match motet_flexmi::read(&loader, &mut store, Path::new(files[0].0)) {
        Ok((model, warnings)) => {
            store.roots(model).map(|root| brief(&store, root)).chain(warnings.iter().map(message)).collect()
        }
        Err(error) => vec![format!("error {}", message(&error))],
    };
    assert_eq!(actual.join("; "), expected);
}

/// As saved on any system.
#[track_caller]
fn check(source: &str, expected: &str) {
    check_files(&[("a.flexmi", source)], expected);
    check_files(&[("a.flexmi", &format!("\u{FEFF}{}\r\n", source.replace('\n', "\r\n")))], expected);
}

#[test]
fn names_need_only_be_alike() {
    check(
        r#"<?nsuri plan?><PROJ tag="a, b,"><mile n="m" dur="3" done="" size="med"/><people><p login="x"/></people></PROJ>"#,
        "Project(tags=a,b tasks=Milestone(name=m duration=3 done=true size=Medium) people=Person(login=x))",
    );
    check(r#"<person login="x" zzz="y" qqq="y"/>"#, "Person(login=x name=y)");
}

#[test]
fn text_sets_a_feature() {
    check("<project><name>\n two\nlines </name><tags>a, b</tags></project>", "Project(name=two\nlines tags=a, b)");
    check(r#"<project><note author="me"> hi </note></project>"#, "Project(note=Note(author=me text=hi))");
    check_files(&[("a.flexmi", r#"<note text_="t.txt"/>"#), ("t.txt", "long\n")], "Note(text=long)");
}

#[test]
fn references_go_by_id_name_or_path() {
    let tasks = r#"<task name="a"><task name="x" start="1"/></task><task name="b"><task name="x" start="2"/></task>"#;
    for (name, start) in [("x", 2), ("a.x", 1), ("p.b.x", 2), ("/1/@tasks.0/@parts.0", 1)] {
        let source = format!(r#"<_><milestone after="{name}"/><project name="p">{tasks}</project></_>"#);
        let project =
            "Project(name=p tasks=Task(name=a parts=Task(name=x start=1)),Task(name=b parts=Task(name=x start=2)))";
        check(&source, &format!("Milestone(after=x{start}); {project}"));
    }
    check(
        r#"<_><task team="*"/><person login="a"/><person login="b"/></_>"#,
        "Task(team=a,b); Person(login=a); Person(login=b)",
    );
}

#[test]
fn mistakes_warn_and_loading_goes_on() {
    check("\n<task start=\"soon\"/>", "Task(); 2: `soon` is no value of `EInt`, so `start` does not get it");
    check(
        "<_><task team=\"Al\"/>\n<person login=\"a\" name=\"Al\"/></_>",
        "Task(); Person(login=a name=Al); 1: `Al` names no `Person` for `team`",
    );
    check("<person>\n<x y=\"1\"/></person>", "Person(); 2: `x` matches no class or feature here, and is left out");
    check("<?nsuri pan?><task/>", "Task(); 1: no metamodel has the namespace `pan`");
    check("<task><?include none.flexmi?></task>", "Task(); 1: cannot read `none.flexmi`: there is no such file");
}

#[test]
fn files_import_and_include_each_other() {
    let main = ("a.flexmi", r#"<?import in/b.yaml?><task name="t" team="x"><?include in/c.flexmi?></task>"#);
    let others =
        [("in/b.yaml", "?import: ../a.flexmi\nperson: {login: x}"), ("in/c.flexmi", r#"<milestone after="t"/>"#)];
    check_files(&[main, others[0], others[1]], "Task(name=t team=x parts=Milestone(after=t))");
    check("<task><?include a.flexmi?></task>", "error 1: `a.flexmi` includes itself");
}

#[test]
fn a_named_file_past_a_limit_is_not_left_out() {
    let deep = "<task>".repeat(60) + &"</task>".repeat(60);
    for main in ["<task><?include b.flexmi?></task>", "<?import b.flexmi?><task/>"] {
        check_files(
            &[("a.flexmi", main), ("b.flexmi", &deep)],
            "error 1: nesting is deeper than the limit of 50 levels",
        );
    }
}

#[test]
fn templates_take_parameters_attributes_and_children() {
    let template = |content: &str| {
        format!(
            r#"<_><t n="2" done="true"><task name="in"/></t><:template name="t"><parameter name="n"/>{content}</:template></_>"#
        )
    };
    check(
        &template(r#"<content><task name="${n}$${n}"><:slot/></task><note/></content>"#),
        "Task(name=2${n} done=true parts=Task(name=in)); Note()",
    );
    check(
        &template(
            r#"<content language="EGL"><![CDATA[[% for (i in 1.to(n.asInteger())) { %]<task start="[%=i%]"/>[% } %]]]></content>"#,
        ),
        "Task(start=1 done=true); Task(start=2)",
    );
    check(
        &template(
            r#"<content language="EOL">var t = new t_task(a_name = n); t.appendChild(new t_task(i_start = 4));</content>"#,
        ),
        "Task(name=2 done=true parts=Task(start=4))",
    );
    check(&template("<content><t/></content>"), "error 1: entities expand to more than the limit of 1000 bytes");
    check(&template(""), "error 1: this template has no `content`");
}

#[test]
fn code_sees_variables_and_the_whole_model() {
    check(
        r#"<_><task :var="a" start="1" :name="last.login"/><task :start="a.start + Task.all.size()"/><person login="x" :global="last"/></_>"#,
        "Task(name=x start=1); Task(start=3); Person(login=x)",
    );
    check(
        r#"<_><task :local="a" start="1"><task :start="a.start"/></task><task :done="a.isUndefined()"/></_>"#,
        "Task(start=1 parts=Task(start=1)); Task(done=true)",
    );
    check("<project><:init>for (i in 1.to(2)) self.tags.add('t' + i);</:init></project>", "Project(tags=t1,t2)");
    check(
        "<_><task :start=\"1\"/>\n<task :start=\"'x'\"/></_>",
        "Task(start=1); Task(); 2: `start` holds values of `EInt`, and cannot take 'x'",
    );
    let library = ("l.eol", "operation twice(n) { return 2 * n; }");
    check_files(&[("a.flexmi", r#"<?eol l.eol?><task :start="twice(4)"/>"#), library], "Task(start=8)");
}

#[test]
fn yaml_maps_are_elements() {
    check(
        "?nsuri: plan\nproject:\n  name: é\n  tags: [007, '007']\n  task:\n  - &t {name: a, done: yes}\n  - {$type: milestone, <<: *t, name: b, after: c}",
        "Project(name=é tags=7,007 tasks=Task(name=a done=true),Milestone(name=b done=true)); 7: `c` names no `Task` for `after`",
    );
    check("note:\n  text: |\n    é\n    b\n  author: [x, {a: 1}]", "error 5: a list cannot mix maps and plain values");
    check("- task: {}", "error 1: Flexmi in YAML must be a map, with keys such as `?nsuri`");
    check("", "error 1: the file holds neither XML nor YAML");
    check("a: &a {b: *a}", "error 1: a value cannot hold itself");
}

#[test]
fn yaml_aliases_expand_within_a_limit() {
    let levels: String =
        (1..20).map(|level| format!("k{level}: &a{level} {{x: *a{0}, y: *a{0}}}\n", level - 1)).collect();
    check(&format!("k0: &a0 {{}}\n{levels}"), "error 8: entities expand to more than the limit of 1000 bytes");
}

#[test]
fn namespaces_are_found_without_a_metamodel() {
    let world = World::in_memory([("a.flexmi", "<?nsuri a ?><_><?NSURI b?></_>"), ("b.yaml", "$nsuri: c")]);
    let uris = |path: &str| {
        Vec::from_iter(motet_flexmi::namespaces(&world, Path::new(path)).unwrap().into_iter().map(|found| found.0))
    };
    assert_eq!([uris("a.flexmi"), uris("b.yaml")].concat(), ["a", "b", "c"]);
}
