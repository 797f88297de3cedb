//! What the engine takes for granted in order to be quick.

use motet_base::{Limits, Name};
use motet_engine::{Capture, Machine};
use motet_ir::library::{atl, eol, ocl};
use motet_ir::{Callee, Gist, Op, Value};
use motet_model::{Datum, Schema, Single, Store, ecore};

#[test]
fn an_operation_gives_what_its_gist_says() {
    let of_eol = ["isDefined", "isUndefined"].into_iter().flat_map(|name| eol::candidates(name, 1));
    let of_eol = of_eol.filter_map(|it| if let Callee::Op(op) = it.callee { Some(op) } else { None });
    let tables = atl::OPERATIONS.iter().chain(atl::OPERATORS).copied().flatten().chain(ocl::any::OPS);
    let all = tables.chain(of_eol).chain([&eol::operator::NOT, &ocl::logic::NOT]);
    let ops: Vec<&Op> = all.filter(|op| op.gist != Gist::Other).collect();
    assert_eq!(ops.len(), 7);

    let (mut store, mut host) = (Store::new(Schema::ecore()), Capture::default());
    let resource = store.add_resource("model", None);
    let object = Value::from(store.create(ecore::CLASS, resource));
    let mut machine = Machine::new(&mut store, &[], &mut host, Limits::default());
    for op in ops {
        let (true_of, false_of) = match op.gist {
            Gist::Not => (false.into(), true.into()),
            Gist::IsNull => (Value::Null, object.clone()),
            _ => (object.clone(), Value::Null),
        };
        let results = [true_of, false_of].map(|only| (op.run)(&mut machine, &[only]).unwrap().as_bool());
        assert_eq!(results, [Some(true), Some(false)], "{op:?}");
    }
}

#[test]
fn a_quick_read_agrees_with_a_full_one() {
    let mut store = Store::new(Schema::ecore());
    let resource = store.add_resource("model", None);
    let [package, class, stray] = [ecore::PACKAGE, ecore::CLASS, ecore::CLASS].map(|it| store.create(it, resource));
    store.set(class, ecore::NAME, "Member".into()).unwrap();
    store.add(package, ecore::CLASSIFIERS, class.into()).unwrap();
    let mut answered = 0;
    for object in [package, class, stray] {
        for &feature in &store.class(object).features {
            let Some((found, value)) = store.quick_get(object, store.schema()[feature].name) else { continue };
            let datum = match value {
                Single::Null => Datum::Null,
                Single::Object(target) => target.into(),
                Single::Text(text) => Datum::Str(text.clone()),
            };
            assert_eq!((found, datum), (feature, store.get(object, feature)));
            answered += 1;
        }
        assert!(store.quick_get(object, Name::new("nonesuch")).is_none());
    }
    assert!(answered > 3);
}
