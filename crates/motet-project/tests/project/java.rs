//! Calls into the user's Java. Each test starts one JVM, and is skipped without a JDK and Debian's EMF.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use motet_base::World;
use motet_ir::FaultKind;
use motet_project::{Flags, Project, Run, Subject};
use tempfile::TempDir;

const TOOL: &str = r#"package tools;
import java.util.*;
import org.eclipse.emf.ecore.EObject;
public class Tool {
  private int count;
  public int next() { return ++count; }
  public String kind(int number) { return "int"; }
  public String kind(double number) { return "double"; }
  public String kind(String text) { return "text " + text; }
  public String kind(List<?> items) { return "list of " + items.size(); }
  public StringJoiner joiner() { return new StringJoiner("+"); }
  public Map<String, Long> table() { return Map.of("big", 1L << 40); }
  public List<EObject> reversed(EObject owner) {
    List<EObject> all = new ArrayList<>(owner.eContents());
    Collections.reverse(all);
    return all;
  }
  public void clear(EObject task) { task.eUnset(task.eClass().getEStructuralFeature("name")); }
  public void fail() { throw new IllegalStateException("no way"); }
  public void hang() throws InterruptedException { Thread.sleep(Long.MAX_VALUE); }
  public void quit() { System.exit(3); }
}"#;

/// A copy of the example, with more services.
struct Example {
    folder: TempDir,
    project: Project,
}

impl Example {
    fn new(settings: &str) -> Option<Example> {
        let has_jdk = Command::new("javac").arg("-version").output().is_ok_and(|output| output.status.success());
        if !has_jdk || !Path::new("/usr/share/java/eclipse-emf-ecore-xmi.jar").exists() {
            // The test runner would hide what `eprintln!` prints.
            std::io::stderr().write_all(b"skipped: this test needs a JDK and libeclipse-emf-ecore-xmi-java\n").unwrap();
            return None;
        }
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
        };
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/java-service");
        let read = |name: &str| fs::read_to_string(example.join(name)).unwrap();
        for name in ["Build.emf", "Build.ocl", "steps.mtl", "models/release.xmi", "src/build/Schedule.java"] {
            write(name, &read(name));
        }
        write("motet.toml", &format!("{settings}\n{}", read("motet.toml")));
        write("src/tools/Tool.java", TOOL);
        write("src/tools/Broken.java", "package tools; public class Broken { int x = ; }");
        let project = Project::open(Arc::new(World::on_disk()), folder.path(), Flags::default()).unwrap();
        Some(Example { folder, project })
    }

    /// What a program prints and writes, or its fault as it is shown.
    fn run(&self, file: &str) -> Result<String, (FaultKind, String)> {
        let (project, world) = (&self.project, &self.project.world);
        let spec = project.program(&self.folder.path().join(file)).unwrap();
        let subject = Subject::of_program(project, &spec).unwrap_or_else(|error| panic!("{}", world.render(&error)));
        let (mut store, mut models) = subject.prepare(project, &mut Vec::new()).unwrap();
        for input in subject.inputs() {
            let path = self.folder.path().join("models/release.xmi");
            models[input.0].resource = subject.load(project, &mut store, input, &path, &mut Vec::new()).unwrap();
        }
        let mut run = Run::default();
        let outcome = subject.run(&mut store, &mut models, &mut run, None);
        outcome.map_err(|fault| (fault.kind, world.render(&fault.diagnostic)))?;
        Ok(run.files.into_values().chain([run.printed]).collect())
    }

    fn run_text(&self, extension: &str, text: &str) -> Result<String, (FaultKind, String)> {
        let name = format!("p{}.{extension}", fs::read_dir(self.folder.path()).unwrap().count());
        fs::write(self.folder.path().join(&name), text).unwrap();
        self.run(&name)
    }

    /// Runs an Acceleo 3 template whose fourth line calls a service without arguments.
    #[track_caller]
    fn check_fault(&self, (class, method): (&str, &str), kind: FaultKind, words: &str) {
        let call = format!("[invoke('{class}', '{method}()', Sequence{{}})/]");
        let head = "[module p('urn:example:build')/]\n[template public main(b : Build)]\n[comment @main/]";
        let (found, shown) = self.run_text("mtl", &format!("{head}\n{call}\n[/template]\n")).unwrap_err();
        assert!(found == kind && shown.contains(words) && shown.contains(".mtl:4:"), "{found:?}: {shown}");
    }
}

#[test]
fn services_take_and_give_elements_and_values() {
    let Some(example) = Example::new("") else { return };
    assert_eq!(example.run("steps.mtl").unwrap(), "1. compile\n2. test\n3. publish\n");

    let imported = "[module p('urn:example:build')/]\n[import tools::Tool/]\n[comment @main/]
[template public main(b : build::Build)]\n  [file ('f', overwrite)][b.reversed().name->sep(' ')/][/file]\n[/template]\n";
    assert_eq!(example.run_text("mtl", imported).unwrap(), "compile test publish");

    let native = r#"[% var tool = new Native("tools.Tool"); var first = Build!Build.all.first();
        %][%=tool.reversed(first).last() == first.tasks.first()%] [%=tool.next() + tool.next()%] [%=tool.kind(1)
        %] [%=tool.kind(1.5)%] [%=tool.kind("é")%] [%=tool.kind(first.tasks)%] [%=tool.joiner().add("a").add("b")
        %] [%=tool.table().get("big")%]"#;
    for _ in 0..2 {
        assert_eq!(example.run_text("egl", native).unwrap(), "true 3 int double text é list of 3 a+b 1099511627776");
    }

    let (kind, shown) = example.run_text("eol", "new Native('tools.Tool').clear(Build!Task.all.first());").unwrap_err();
    assert!(kind == FaultKind::Unsupported && shown.contains("Java code changes the model"), "{shown}");
}

#[test]
fn what_goes_wrong_in_java_is_an_error_at_the_templates_line() {
    let Some(example) = Example::new("java-timeout = 3") else { return };
    let tool = |method| ("tools.Tool", method);
    example.check_fault(tool("hang"), FaultKind::Limit, "`hang` does not end within 3 s");
    example.check_fault(tool("fail"), FaultKind::Error, "throws java.lang.IllegalStateException: no way");
    example.check_fault(tool("lost"), FaultKind::BadInput, "`tools.Tool` has no public method `lost()`");
    example.check_fault(("tools.Lost", "go"), FaultKind::BadInput, "the class `tools.Lost` is not on the `classpath`");
    example.check_fault(("tools.Broken", "go"), FaultKind::BadInput, "Broken.java:1: error");
    example.check_fault(tool("quit"), FaultKind::BadInput, "the JVM ends during this call");
}
