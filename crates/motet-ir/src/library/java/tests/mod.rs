mod bench;

use motet_model::ecore;

use super::{Cursor, arguments::list, call, exists, native, property, to_string};
use crate::library::eol::Record;
use crate::{Collection, CollectionKind, Equality, Fault, FaultKind, Outcome, Runtime, Value};
use bench::Bench;

fn value(written: &str) -> Value {
    let (start, last) = written.split_at(written.len() - written.chars().next_back().unwrap().len_utf8());
    match (&written[..1], last) {
        ("'", _) => start[1..].replace('⏎', "\n").replace('␍', "\r").replace('␉', "\t").into(),
        ("@", _) => native::class(&mut Bench::new(), &written[1..]).unwrap(),
        ("#", _) => Value::Char(last.encode_utf16().next().unwrap()),
        _ if written == "null" => Value::Null,
        (_, "e") => (written == "true").into(),
        (_, "L") => Value::Long(start.parse().unwrap()),
        (_, "T") => Value::Date(start.parse().unwrap()),
        (_, "f") => Value::Float(start.parse().unwrap()),
        (_, "d") => Value::Double(start.parse().unwrap()),
        (_, "I") => Value::BigInt(std::sync::Arc::new(start.parse().unwrap())),
        (_, "D") => Value::BigDecimal(std::sync::Arc::new(start.parse().unwrap())),
        _ => Value::Int(written.parse().unwrap()),
    }
}

impl Bench {
    fn call(&mut self, receiver: &Value, name: &str, args: &[Value]) -> Outcome {
        match name {
            "new" => {
                let class = to_string(self.store(), receiver);
                native::construct(self, &class["class ".len()..], args)
            }
            _ => call(self, name, &[std::slice::from_ref(receiver), args].concat()).ok_or_else(|| Fault::java(name))?,
        }
    }

    /// Makes calls one after the other, as `calls.txt` writes them.
    fn chain(&mut self, receiver: Value, calls: &str) -> Outcome {
        calls.split(" . ").try_fold(receiver, |receiver, call| {
            let mut parts = call.split(" , ");
            self.call(&receiver, parts.next().unwrap(), &parts.map(value).collect::<Vec<_>>())
        })
    }

    fn shown(&mut self, receiver: Value, calls: &str) -> String {
        match self.chain(receiver, calls) {
            Ok(result) => format!("«{}»", to_string(self.store(), &result)),
            Err(fault) if fault.kind == FaultKind::Error => "fails".into(),
            Err(fault) => format!("{:?}", fault.kind),
        }
    }

    fn check(&mut self, receiver: &Value, calls: &str, expected: &str) {
        assert_eq!(self.shown(receiver.clone(), calls), expected, "{calls}");
    }

    fn meta(&self, class: motet_model::ClassId) -> Value {
        self.store().schema()[class].object.into()
    }
}

#[test]
fn calls_give_what_java_gives() {
    let mut bench = Bench::new();
    let cases = include_str!("calls.txt").lines().filter_map(|line| line.split_once(" => "));
    let misses = cases.filter_map(|(case, expected)| {
        let (receiver, calls) = case.split_once(" . ").unwrap();
        let actual = bench.shown(value(receiver), calls).replace('\n', "⏎").replace('\r', "␍").replace('\t', "␉");
        (actual != expected).then(|| format!("{case} gives {actual}, not {expected}\n"))
    });
    let misses: String = misses.collect();
    assert!(misses.is_empty(), "{misses}");
}

#[test]
fn huge_results_pass_a_limit() {
    let mut bench = Bench::new();
    bench.check(&"ab".into(), "repeat , 2000000000", "Limit");
    bench.check(&"%2000000000d".into(), "formatted , 1", "Limit");
    bench.check(&"a".into(), "repeat , 5000 . replaceAll , '(?=(.*))' , '$1'", "Limit");
    bench.check(&value("1e2000000000D"), "intValue", "Limit");
    for class in ["java.math.BigInteger", "java.math.BigDecimal"] {
        let made = native::construct(&mut bench, class, &["9".repeat(1_000_000).into()]);
        assert_eq!(made.unwrap_err().kind, FaultKind::Limit);
    }
}

#[test]
fn what_is_not_emulated_is_no_error_of_the_program() {
    let mut bench = Bench::new();
    assert_eq!(native::class(&mut bench, "java.io.File").unwrap_err().kind, FaultKind::Unsupported);
    bench.check(&"a".into(), r"matches , '\X'", "Unsupported");
    let known = |receiver: &str, name| exists(bench.store(), &value(receiver), name);
    assert!(known("'a'", "chars") && known("@java.lang.Math", "random"));
    assert!(!known("'a'", "substring") && !known("'a'", "nonsense") && !known("@java.lang.Math", "sqrt"));
}

#[test]
fn maps_list_their_keys_as_their_class_does() {
    let mut bench = Bench::new();
    for (class, expected) in [("HashMap", "{p=1, a=1, Z=1, k=1}"), ("TreeMap", "{Z=1, a=1, k=1, p=1}")] {
        let map = native::construct(&mut bench, &format!("java.util.{class}"), &[]).unwrap();
        let Value::Map(entries) = &map else { panic!("{map:?}") };
        ["k", "a", "p", "Z"].into_iter().for_each(|key| drop(entries.insert(key.into(), 1.into())));
        assert_eq!(to_string(bench.store(), &map), expected);
    }
}

#[test]
fn a_list_that_holds_itself_has_a_text() {
    let list = std::rc::Rc::new(Collection::new(CollectionKind::Sequence, Equality::Java, [Value::Null]));
    list.push(Value::Collection(list.clone()));
    Bench::new().check(&Value::Collection(list), "toString", "«[null, (this Collection)]»");
}

#[test]
fn a_long_chain_of_natives_is_dropped_without_overflowing_the_stack() {
    let links: [fn(Value) -> Value; 2] = [|inner| Cursor::over([inner].into()), Record::rule];
    for link in links {
        let innermost = std::rc::Rc::new(Collection::new(CollectionKind::Bag, Equality::Java, []));
        drop((0..100_000).fold(Value::Collection(innermost.clone()), |inner, _| link(inner)));
        assert_eq!(std::rc::Rc::strong_count(&innermost), 1);
    }
}

#[test]
fn a_metamodel_can_be_asked_about_itself() {
    let mut bench = Bench::new();
    let class = bench.meta(ecore::REFERENCE);
    bench.check(&class, "getEStructuralFeature , 'name' . getEContainingClass . getName", "«ENamedElement»");
    bench.check(&class, "getEStructuralFeature , 'eKeys' . isMany", "«true»");
    bench.check(&class, "getEStructuralFeature , 'none'", "«null»");
    bench.check(&class, "getEPackage . getEClassifier , 'EInt' . isInstance , 1", "«true»");
    bench.check(
        &class,
        "eResource . getEObject , '//EClass/abstract' . eContainingFeature . getName",
        "«eStructuralFeatures»",
    );
    bench.check(&class, "eAllContents . next . getName", "«containment»");
    bench.check(&class, "setName , 'X'", "Unsupported");
    assert!(
        bench.call(&bench.meta(ecore::TYPED_ELEMENT), "isSuperTypeOf", std::slice::from_ref(&class)).unwrap().is_true()
    );
    assert_eq!(property(&mut bench, &class, "name").unwrap().unwrap().as_str(), Some("EReference"));
}

#[test]
fn objects_can_be_made_changed_copied_and_deleted() {
    let mut bench = Bench::new();
    let util = value("@org.eclipse.emf.ecore.util.EcoreUtil");
    let [package, base, heir, note] = [ecore::PACKAGE, ecore::CLASS, ecore::CLASS, ecore::ANNOTATION]
        .map(|class| bench.call(&util, "create", &[bench.meta(class)]).unwrap());
    let lists = [(&package, ecore::CLASSIFIERS, vec![&heir, &base]), (&heir, ecore::SUPER_TYPES, vec![&base])];
    for (owner, feature, members) in lists {
        let arguments = [bench.store().schema()[feature].object.into(), list(members.into_iter().cloned())];
        bench.call(owner, "eSet", &arguments).unwrap();
    }
    bench.check(&base, "setName , 1", "fails");
    bench.check(&base, "setName , 'Base'", "«null»");
    bench.check(&note, "getDetails . put , 'k' , 'old'", "«null»");
    bench.check(&note, "getDetails . put , 'k' , 'new'", "«old»");
    bench.check(&note, "getDetails . map", "«{k=new}»");

    let copy = bench.call(&util, "copy", std::slice::from_ref(&package)).unwrap().as_object().unwrap();
    let copies: Vec<_> = bench.store().children(copy).collect();
    assert_eq!(bench.store().target(copies[0], ecore::SUPER_TYPES), Some(copies[1]));
    assert_eq!(bench.store().text(copies[1], ecore::NAME), Some("Base"));

    bench.call(&util, "delete", &[base]).unwrap();
    bench.check(&heir, "getESuperTypes", "«[]»");
    bench.check(&package, "getEClassifier , 'Base'", "«null»");
}
