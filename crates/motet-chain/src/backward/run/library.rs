//! Library operations on objects and collections. They are known by their names.

use motet_base::{Limits, Name};
use motet_engine::{Capture, Machine};
use motet_ir::{Collection, Effect, FaultKind, Op, Type, TypeTest, Value};
use motet_model::DataKind;

use super::{Flow, Run, Stop, Symbolic, made_of, node_of, symbolic};
use crate::backward::term::{Sort, Term};

/// These never look at an element, but to keep a unique collection so.
const BY_POSITION: &str = "Sequence OrderedSet Set Bag Tuple collection size isEmpty notEmpty at nth first last append \
    prepend insertAt subSequence reverse flatten union including includingAll asSequence asOrderedSet asSet asBag \
    oclAsSet elements clone add addAll";
/// These only ask whether two elements are the same.
const BY_IDENTITY: &str = "equal notEqual unequal = <> oclIsUndefined isDefined isUndefined isNull ifUndefined \
    includes excludes includesAll excludesAll excluding excludingAll intersection indexOf count contains present";

impl Run<'_> {
    pub(super) fn apply(&mut self, op: &'static Op, args: Vec<Value>) -> Flow {
        if let Some(value) = self.without_reading(op, &args)? {
            return Ok(value);
        }
        let (name, mut args) = (op.short_name(), self.all_read(args)?);
        let ty = args.get(1).and_then(Value::as_type).cloned();
        match (name, args.as_mut_slice(), ty) {
            ("oclIsKindOf" | "isKindOf" | "instanceOf", [value, _], Some(ty)) if symbolic(value).is_some() => {
                return self.admits(&ty.kind_of, value).map(Value::from);
            }
            ("oclIsTypeOf" | "isTypeOf", [value, _], Some(ty)) if symbolic(value).is_some() && ty.class().is_some() => {
                return self.admits(&ty.type_of, value).map(Value::from);
            }
            ("conform" | "oclAsType", [value, ..], Some(ty)) if symbolic(value).is_some() => {
                return if self.admits(&ty.kind_of, value)? { Ok(value.clone()) } else { Err(Stop::Failed) };
            }
            ("elements" | "present" | "selectByKind", [source @ Value::Collection(_), _], Some(ty)) => {
                return self.of_kind(source, &ty);
            }
            ("allInstances" | "allOfKind" | "all" | "getAllOfKind", [Value::Type(ty)], _) => {
                return self.extent(op, &ty.kind_of, &ty.models);
            }
            ("allOfType" | "getAllOfType", [Value::Type(ty)], _) => return self.extent(op, &ty.type_of, &ty.models),
            ("allInstancesFrom", [Value::Type(ty), Value::Str(model)], _) => {
                let model = self.crossing.step.setting.model_named(model).ok_or(Stop::Failed)?;
                return self.extent(op, &ty.kind_of, &[model]);
            }
            ("new" | "createInstance", [Value::Type(ty)], _) => {
                return match ty.class().zip(ty.models.first()) {
                    Some((class, &model)) => self.create(class, model),
                    None => self.run_op(op, &args),
                };
            }
            ("refImmediateComposite" | "eContainer", [value], _) => {
                if let Some(node) = node_of(value) {
                    return Ok(self.container(node)?.map(|container| self.handle(container)).into());
                }
            }
            ("refGetValue", [source, Value::Str(name)], _) => {
                return self.property(source.clone(), Name::new(name), &motet_ir::library::atl::READING);
            }
            ("readable", [value, _], _) => {
                return if made_of(value).is_some() { Err(Stop::Failed) } else { Ok(value.clone()) };
            }
            ("debug" | "print" | "println", [value, ..], _) => return Ok(value.clone()),
            ("thisModule", ..) => return self.run_op(op, &args),
            _ => {}
        }
        if let Some(term) = self.on_data(op, &args)? {
            return Ok(Symbolic::Data(term).into());
        }
        let changes_own = matches!(name, "add" | "addAll") && self.globals.values().flatten().all(is_unchangeable);
        let is_among = |names: &str| names.split(' ').any(|known| known == name);
        let is_followed = !args.iter().any(|arg| self.holds(arg, &|_| true))
            || is_among(BY_POSITION)
            || is_among(BY_IDENTITY) && !args.iter().any(|arg| self.holds_data(arg));
        if changes_own {
            self.commit()?;
        }
        let flow = match is_followed && (op.effect == Effect::Pure || changes_own) {
            true => self.run_op(op, &args),
            false => Err(Stop::Beyond(format!("`{name}`"))),
        };
        match flow {
            Err(Stop::Beyond(_)) if op.effect == Effect::Pure && args.iter().any(|arg| self.holds_data(arg)) => {
                self.all_pinned(op, &args).and_then(|args| self.apply(op, args))
            }
            other => other,
        }
    }

    /// What can be said of a list without sealing it, or of a selection without deciding it.
    fn without_reading(&mut self, op: &Op, args: &[Value]) -> Flow<Option<Value>> {
        let name = op.short_name();
        Ok(match (name, args.first().and_then(symbolic), args) {
            // Only a list that the loop can change needs its stamp, and no such loop is followed.
            ("stamp" | "unchanged", Some(Symbolic::Unread(..)), _) => Some(0.into()),
            ("stamp" | "unchanged", Some(Symbolic::List(_)), _) => {
                return Err(Stop::Beyond("a loop over a result".into()));
            }
            ("stamp" | "unchanged", ..) => Some(self.all_read(args.into()).and_then(|args| self.run_op(op, &args))?),
            ("add" | "addAll", Some(&Symbolic::List(slot)), [_, added]) => {
                Some(self.add(slot, added, name == "addAll")?)
            }
            ("at" | "first", Some(&Symbolic::Unread(slot, _)), _) if self.schema[slot.1].ordered => {
                let position = match args {
                    [_, Value::Int(index)] => {
                        usize::try_from(*index).ok().map(|at| at + usize::from(op.name == "eol::at"))
                    }
                    [_] => (!self.graph.targets(slot).is_empty()).then_some(1),
                    _ => None,
                };
                let position = position.filter(|&at| at > 0 && self.schema[slot.1].many);
                position.map(|at| self.member(slot, at)).transpose()?.flatten().map(|node| self.handle(node))
            }
            ("isEmpty" | "notEmpty", Some(&Symbolic::Unread(slot, _)), [_]) if self.schema[slot.1].many => {
                (!self.graph.targets(slot).is_empty()).then(|| (name == "notEmpty").into())
            }
            ("size" | "isEmpty" | "notEmpty", Some(Symbolic::Filtered(finish, _, tests)), [_]) => {
                let kept = tests.iter().map(|test| test.clone().is(finish.short_name() == "select"));
                let term = if name == "size" { Term::count(kept) } else { Term::any(kept).is(name == "notEmpty") };
                Some(Symbolic::Data(term).into())
            }
            _ => None,
        })
    }

    /// Runs an operation itself.
    pub(super) fn run_op(&mut self, op: &Op, args: &[Value]) -> Flow {
        let result =
            (op.run)(&mut Machine::new(&mut self.scratch, &[], &mut Capture::default(), Limits::default()), args);
        let value = result.map_err(|fault| match fault.kind {
            FaultKind::Error => Stop::Failed,
            _ => Stop::Beyond(format!("`{}`", op.short_name())),
        })?;
        let may_repeat = |value: &Value| match value {
            Value::Collection(set) => set.kind.is_unique() && set.len() > 1 && self.holds_data(value),
            _ => false,
        };
        if args.iter().chain([&value]).any(may_repeat) {
            return Err(Stop::Beyond("a set of attributes' values".into()));
        }
        self.spend(if let Value::Collection(items) = &value { items.len() as u64 } else { 0 }).map(|()| value)
    }

    fn of_kind(&mut self, source: &Value, ty: &Type) -> Flow {
        let Value::Collection(all) = source else { return Err(Stop::Failed) };
        let mut kept = Vec::new();
        for mut item in all.items() {
            if !item.is_null() && self.admits(&ty.kind_of, &mut item)? {
                kept.push(item);
            }
        }
        Ok(Collection::new(all.kind, all.equality, kept).into())
    }

    /// Whether a value passes a test. It is read only as far as the test needs.
    pub(super) fn admits(&mut self, test: &TypeTest, value: &mut Value) -> Flow<bool> {
        let schema = self.schema;
        let sample: Value = match symbolic(value) {
            _ if *test == TypeTest::ANY => return Ok(true),
            None => value.clone(),
            Some(&Symbolic::Node(node)) => return self.split(node, |class| test.admits_class(schema, class)),
            Some(&Symbolic::Made(made)) => return Ok(test.admits_class(schema, self.made[made].class)),
            Some(&Symbolic::Unread(slot, reading)) if schema[slot.1].many => self.listed(slot.1, reading, Vec::new()),
            Some(Symbolic::Unread(..)) => {
                *value = self.read(value.clone())?;
                return self.admits(test, value);
            }
            Some(&Symbolic::List((_, feature))) => {
                self.listed(feature, &motet_ir::library::eol::property::READING, Vec::new())
            }
            Some(Symbolic::Filtered(finish, source, tests)) => {
                let none = motet_ir::library::atl::sequence(tests.iter().map(|_| false.into()));
                self.run_op(finish, &[source.clone(), none])?
            }
            Some(Symbolic::Data(term)) => {
                let sample = match term.sort(schema) {
                    Sort::Bool => true.into(),
                    Sort::Int | Sort::Other(DataKind::Byte | DataKind::Short) => 0.into(),
                    Sort::Text => "".into(),
                    Sort::Real => 0.0.into(),
                    // ATL reads a literal as a symbol, and no other language tests for one.
                    Sort::Enum(_) if test.admits(&self.scratch, &Value::Symbol(Name::new(""))) => return Ok(true),
                    Sort::Enum(enumeration) => schema[enumeration].literals.first().copied().into(),
                    _ if matches!(test, TypeTest::KindOf(_) | TypeTest::Classes(_)) => return Ok(false),
                    _ => self.pin(term)?.into(),
                };
                if test.admits(&self.scratch, &sample) != test.admits(&self.scratch, &Value::Null) {
                    self.define(term)?;
                }
                sample
            }
        };
        Ok(test.admits(&self.scratch, &sample))
    }

    pub(super) fn holds_data(&self, value: &Value) -> bool {
        self.holds(value, &|inner| matches!(inner, Symbolic::Data(_)))
    }

    /// Whether a value is, or has at any depth, an unknown of some kind.
    pub(super) fn holds(&self, value: &Value, is_meant: &dyn Fn(&Symbolic) -> bool) -> bool {
        // A collection may hold itself, which ends when the work does.
        let inner = |item: &Value| self.spend(1).is_err() || motet_base::deeper(|| self.holds(item, is_meant));
        match value {
            Value::Collection(items) => items.items().iter().any(inner),
            Value::Map(map) | Value::Tuple(map) => map.entries().iter().any(|(key, value)| inner(key) || inner(value)),
            _ => symbolic(value).is_some_and(is_meant),
        }
    }
}

fn is_unchangeable(value: &Value) -> bool {
    !matches!(value, Value::Collection(_) | Value::Map(_) | Value::Tuple(_))
}
