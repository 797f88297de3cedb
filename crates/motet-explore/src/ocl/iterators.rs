//! `select`, `collect`, `iterate` and their like.

use motet_ir::Op;

use super::phrase::{Phrase, Ty};
use super::{Writer, identifier};
use crate::term::{Rounds, Term};

impl Writer<'_> {
    pub(super) fn iteration(&mut self, args: &[Term], level: usize, name: &str, rounds: Rounds) -> Phrase {
        let (source, outer) = (self.phrase(&args[0]), self.bound.len());
        let mut head = self.bind(level, name, source.ty.element().clone());
        let mut is_foreign = source.is_foreign;
        if let Rounds::Fold(name) = rounds {
            let initial = self.phrase(&args[2]);
            let accumulator = self.bind(level + 1, &name, initial.ty.clone());
            head = format!("{head}; {accumulator} = {}", initial.text);
            is_foreign |= initial.is_foreign;
        }
        let body = self.guarded(None, |this| this.phrase(&args[1]));
        self.bound.truncate(outer);
        let applied = |name: &str, ty| Phrase {
            is_foreign: is_foreign || body.is_foreign,
            ..source.then(&format!("->{name}({head} | {})", body.text), ty)
        };
        let finish: &Op = match rounds {
            Rounds::Fold(_) => return applied("iterate", body.ty.clone()),
            Rounds::Map { finish, .. } | Rounds::Closure { finish, .. } => finish,
        };
        let (name, element) = (finish.short_name(), source.ty.element().clone());
        let is_ordered = matches!(source.ty, Ty::Many(_, true));
        let keeps_nesting = body.ty.is_many() && !finish.name.starts_with("ocl");
        let stops_early = matches!(rounds, Rounds::Map { stop_on: Some(_), .. });
        match name {
            "select" | "reject" if !stops_early || finish.name.starts_with("emftvm") => {
                applied(name, source.ty.clone())
            }
            "exists" | "forAll" | "one" | "isUnique" => applied(name, Ty::Boolean),
            "none" => applied("exists", Ty::Boolean).is(false),
            "count" => applied("select", Ty::Any).call("->", "size", &[], Ty::Integer),
            "any" | "selectOne" => applied("any", element).or_null(),
            "sortedBy" | "sortBy" => applied("sortedBy", Ty::Many(element.into(), true)),
            "collect" if keeps_nesting => applied("collectNested", Ty::Many(body.ty.clone().into(), is_ordered)),
            "collect" | "closure" => applied(name, Ty::Many(body.ty.element().clone().into(), is_ordered)),
            _ => Phrase { is_foreign: true, ..applied(name, Ty::Any) },
        }
    }

    fn bind(&mut self, level: usize, name: &str, ty: Ty) -> String {
        let name = identifier(&self.fresh(name));
        self.bound.push((level, Phrase::atom(&name, ty)));
        name
    }
}
