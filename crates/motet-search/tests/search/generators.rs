//! `check` and `compare` on templates.

use motet_project::config::ProgramSpec;
use motet_project::{Project, Recipe, Searchable, Subject};
use motet_search::Options;
use motet_search::check::{Finding, check};
use motet_search::compare::{Rivals, Verdict};
use motet_search::solve::{Bounds, agreement};

use crate::{FAMILIES, project, text};

/// Acceleo 3 sees only the first root, and Acceleo 4 lays out the lines of a string.
const TIDY: &str = "context Family inv Alone: Family.allInstances()->size() = 1 inv Named: name = 'F'
    context Member inv Placed: fatherOf <> null or childOf <> null inv Named: name = 'a' or name = 'b'";

/// An extension and a text.
type Program = (&'static str, String);

fn acceleo3(body: &str) -> Program {
    let head =
        "[module p('m')/]\n[template public main(f : Family)]\n[comment @main/]\n[file (f.name + '.txt', false)]";
    ("mtl", format!("{head}\n{body}\n[/file]\n[/template]\n"))
}

fn acceleo4(body: &str) -> Program {
    let head = "[module p('m')/]\n[comment @main/]\n[template public main(f : m::Family)]";
    let body = body.replace('\n', "\n    ");
    ("mtl", format!("{head}\n  [file (f.name + '.txt', overwrite)]\n    {body}\n  [/file]\n[/template]\n"))
}

/// The rule is in `p.egx`, and the template after it in `p.egl`.
fn egx(body: &str) -> Program {
    ("egx", format!("rule R transform f : M!Family {{ template: 'p.egl' target: f.name + '.txt' }}\n----\n{body}\n"))
}

/// A project with each program in a folder of its own, and their entries.
fn programs(constraints: &str, programs: &[Program]) -> (Project, Vec<ProgramSpec>) {
    let mut files = Vec::new();
    for (number, (extension, text)) in programs.iter().enumerate() {
        let (text, template) = text.split_once("\n----\n").unwrap_or((text, ""));
        files.extend([(format!("{number}/p.{extension}"), text), (format!("{number}/p.egl"), template)]);
    }
    let project = project(FAMILIES, constraints, &Vec::from_iter(files.iter().map(|(path, text)| (&**path, *text))));
    let specs = files.iter().step_by(2).map(|file| project.program(file.0.as_ref()).unwrap()).collect();
    (project, specs)
}

fn options() -> Options {
    Options { patience: 100, runs: 400, scope: 2, ..Options::default() }
}

fn with_subject<T>(constraints: &str, program: Program, work: impl FnOnce(&Searchable) -> T) -> T {
    let (project, specs) = programs(constraints, &[program]);
    let subject = Subject::of_program(&project, &specs[0]).unwrap_or_else(|it| panic!("{}", project.world.render(&it)));
    work(&Searchable::new(&project, &subject, &mut Vec::new()).unwrap())
}

/// Each finding, as the code that it marks and a part of its message or its witness, is one of `expected`.
#[track_caller]
fn finds(constraints: &str, program: Program, expected: &[(&str, &str)]) {
    let found = with_subject(constraints, program, |searchable| {
        let world = &searchable.subject.world;
        let show = |finding: &Finding| {
            let witness = finding.witness().map(|witness| text(&searchable.space, &witness.input)).unwrap_or_default();
            let code = world.source(finding.diagnostic.span.file).unwrap().slice(finding.diagnostic.span).to_owned();
            (code, format!("{} on {witness}", finding.diagnostic.message))
        };
        check(searchable, world, &options()).unwrap().findings.iter().map(show).collect::<Vec<_>>()
    });
    let fits = found.iter().zip(expected).all(|(found, it)| found.0.contains(it.0) && found.1.contains(it.1));
    assert!(fits && found.len() == expected.len(), "{found:#?}");
}

/// `same`, the reason why that is unknown, or a witness.
fn compared(constraints: &str, old: Program, new: Program) -> String {
    let (project, specs) = programs(constraints, &[old, new]);
    let [old, new] = [0, 1].map(|side| Recipe::of_program(&project, specs[side].clone()));
    let [old, new] = Recipe::load_rivals([&old, &new], &mut Vec::new())
        .unwrap_or_else(|error| panic!("{}", project.world.render(&error)));
    let [old, new] = Searchable::rivals([(&project, &old), (&project, &new)], &mut Vec::new()).unwrap();
    match Rivals::new(&old, &new).compare(&options()).unwrap().verdict {
        Verdict::Same(_) => "same".into(),
        Verdict::Differs(witness, _) => text(&new.space, &witness.input),
        Verdict::Unknown { reason, .. } => reason.message.clone(),
    }
}

const LISTS: [&str; 3] = [
    "class [f.name/] {\n[for (m : Member | f.children)]\n  [if (m.age > 17)]adult[else]child[/if] [m.name.toUpperFirst()/];\n[/for]\n}",
    "class [f.name/] {\n[for (m | f.children)]\n    [if (m.age < 18)]child[else]adult[/if] [m.name.toUpperFirst()/];\n[/for]\n}",
    "class [%=f.name%] {\n[% for (m in f.children) { %]\n  [%=m.age >= 18 ? 'adult' : 'child'%] [%=m.name.ftuc()%];\n[% } %]\n}",
];

#[test]
fn generators_in_three_languages_are_the_same() {
    assert_eq!(compared(TIDY, acceleo3(LISTS[0]), acceleo4(LISTS[1])), "same");
    assert_eq!(compared(TIDY, acceleo3(LISTS[0]), egx(LISTS[2])), "same");
}

#[test]
fn loops_over_the_objects_of_several_containers_are_the_same() {
    let list = |test| {
        let rule = "rule R { template: 'p.egl' target: 'all.txt' }";
        let body = format!("[% for (m in M!Member.all) {{ if ({test}) {{ %]old[% }} else {{ %]young[% }} }} %]");
        ("egx", format!("{rule}\n----\n{body}\n"))
    };
    assert_eq!(compared("", list("m.age > 17"), list("m.age >= 18")), "same");
}

#[test]
fn a_blank_that_only_the_solver_reaches_is_a_difference() {
    let rare = LISTS[1].replace(';', "[if (m.age * 7 = 86415)] [/if];");
    assert!(compared(TIDY, acceleo3(LISTS[0]), acceleo4(&rare)).contains("age = 12345"));
}

#[test]
fn only_acceleo_4_runs_on_a_second_root() {
    let named = "context Family inv Named: name = 'F' or name = 'G'";
    assert_eq!(compared(named, acceleo3("x"), acceleo3("[if (true)]x[/if]")), "same");
    assert_ne!(compared(named, acceleo3("x"), acceleo4("x")), "same");
}

#[test]
fn the_formulas_write_what_the_engine_writes() {
    let nested = "[for (m : Member | f.children) before('(') separator(', ') after(')') ? (m.age <> 3)][i/]:[m.friend.name/][/for]
  [f.eAllContents(Member)->filter(Member).age->sep('+')/] [f.father.eContainer(Family).name/]
  [protected (f.name)]\n  [f.children->first().ancestors()->size()/]\n  [/protected]";
    let prefixed = "// [for (m | f.children) separator('-')]\n     [m.name/] [mIndex/]\n     [if (m.age > 2)]old[/if]\n   [/for]\nend";
    let buffered =
        "[% for (m in f.children) { -%]\n\t[%=m.name + '\\n' + m.age%], [% if (not hasMore) out.chop(2); %]\n[% } %]
[%=out.preserve('//', '', 'id', true, f.name)%]";
    for program in [acceleo3(nested), acceleo4(prefixed), egx(buffered)] {
        with_subject("context Family inv Alone: Family.allInstances()->size() = 1", program, |searchable| {
            let bounds = Bounds { scope: 2, loose: true, exact_order: true, explains: false };
            let result = agreement(searchable, bounds, 16, 1).unwrap();
            assert_eq!(
                result.difference.map(|(input, how)| format!("{how} on {}", text(&searchable.space, &input))),
                None
            );
            assert!(result.same >= 10, "{} {:?}", result.same, result.unknown);
        });
    }
}

#[test]
fn a_swallowed_failure_is_found_once() {
    finds(TIDY, acceleo3("[f.father.name/]"), &[("f.father", "prints `invalid`")]);
    finds(TIDY, acceleo3("[if (f.father.age > 3)]old[/if]"), &[("f.father", "leaves this out")]);
    finds(TIDY, acceleo3("[for (f.children)][100.div(age * 7 - 86415)/][/for]"), &[("100.div", "age = 12345")]);
    finds(TIDY, acceleo3("[if (not f.father.name.oclIsUndefined())][f.father.name/][/if]"), &[]);
    finds(TIDY, acceleo4("[f.father.name/]"), &[]);
}

#[test]
fn two_elements_that_write_one_file_are_found_if_text_is_lost() {
    let per_member = |text| egx(text).1.replace("M!Family", "M!Member");
    finds(TIDY, ("egx", per_member("[%=f.age%]")), &[("f.name", "is written twice")]);
    finds(TIDY, ("egx", per_member("[%=f.name%]")), &[]);
    finds(TIDY, acceleo3("[for (f.children)][file (name, false)][i/][/file][/for]"), &[("name", "is written twice")]);
    finds(TIDY, acceleo3("[for (f.children)][file (name, true)][age/][/file][/for]"), &[]);
}

#[test]
fn the_order_of_a_set_is_found_where_it_changes_the_text() {
    let order = "depends on the order of this Set";
    finds(TIDY, acceleo3("[for (f.children->asSet()->select(age > 0))][age/][/for]"), &[("select(age > 0)", order)]);
    finds(TIDY, acceleo3("[for (f.children->asSet()->sortedBy(age))][age/][/for]"), &[]);
    finds(TIDY, acceleo3("[f.children->asSet()->size()/][for (f.children->asSet())]x[/for]"), &[]);
    finds(TIDY, egx("[% for (m in f.children.asSet()) { %][%=m.age%][% } %]"), &[]);
}

#[test]
fn branches_of_the_templates_that_a_rule_names_are_solved() {
    let template = "[% for (m in f.children) { if (m.age * 7 == 86415) { %][%=m.friend.age%][% } if (m.age > 5 and m.age < 6) { %]x[% } } %]";
    finds(TIDY, egx(template), &[("m.friend", "age = 12345"), ("m.age > 5", "never true")]);
}
