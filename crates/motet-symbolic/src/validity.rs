//! Whether models are valid: inputs must be, and outputs are asked.

use motet_base::{Name, Severity, Span};
use motet_finder::{Lit, Premise};
use motet_ir::{Context, Equality, Invariant, Model, Unit, Value};
use motet_model::{ClassId, FeatureId, FeatureKind, ObjectId, ecore};

use crate::Evaluator;
use crate::evaluator::{Run, Step, TooLarge};
use crate::value::{Entries, Item, Sym, objects_among};

/// What can be wrong with a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flaw {
    /// By the object's own class.
    Multiplicity(ClassId, FeatureId),
    DuplicateId(ClassId, FeatureId),
    Invariant(Name, Span),
}

impl Evaluator<'_> {
    /// Makes every solution a valid model. Each input comes with the units of its constraints. It is called once all
    /// that is of interest has been evaluated, and again after evaluating more.
    pub fn require_valid_inputs(&mut self, inputs: &[(Model, &[Unit])]) -> Result<(), TooLarge> {
        let run = std::mem::take(&mut self.run);
        let result = self.require_invariants(inputs);
        self.run = run;
        result.map_err(|_| TooLarge)
    }

    /// Where an input certainly breaks the invariant at a span, whose context is `class`, and where that is not known.
    pub fn breaks(
        &mut self,
        model: Model,
        units: &[Unit],
        class: Option<ClassId>,
        span: Span,
    ) -> Result<(Lit, Lit), TooLarge> {
        let subjects: Vec<_> = match class.zip(self.universe.input_at(model.resource)) {
            Some((class, input)) => {
                self.universe.instances(input, class, false).into_iter().map(|(lit, atom)| (lit, atom.into())).collect()
            }
            None => vec![(Lit::TRUE, Item::NULL)],
        };
        let run = std::mem::take(&mut self.run);
        let found = self.breaches(model, units, &subjects);
        self.run = run;
        let mut found = found.map_err(|_| TooLarge)?;
        found.retain(|(flaw, ..)| matches!(flaw, Flaw::Invariant(_, own) if *own == span));
        Ok((self.any(found.iter().map(|breach| breach.1)), self.any(found.iter().map(|breach| breach.2))))
    }

    fn require_invariants(&mut self, inputs: &[(Model, &[Unit])]) -> Step<()> {
        loop {
            self.universe.close();
            self.spend(0)?;
            let atoms: Vec<_> = self.universe.atoms().skip(self.validated.unwrap_or(0)).collect();
            let is_first = self.validated.replace(self.universe.atoms().len()).is_none();
            if atoms.is_empty() && !is_first {
                return Ok(());
            }
            atoms.iter().for_each(|&(atom, _)| self.require_right_sort(atom));
            for (index, (model, units)) in inputs.iter().enumerate() {
                let own = atoms
                    .iter()
                    .filter(|atom| atom.1 == index)
                    .filter_map(|&(atom, _)| Some((self.universe.exists(atom)?, Item::from(atom))));
                let subjects: Vec<_> = own.chain(is_first.then_some((Lit::TRUE, Item::NULL))).collect();
                for (flaw, is_broken, _) in self.breaches(*model, units, &subjects)? {
                    match flaw {
                        Flaw::Invariant(name, span) => {
                            self.universe.require_for(Premise::Invariant(name, span), !is_broken)
                        }
                        Flaw::Multiplicity(_, feature) | Flaw::DuplicateId(_, feature) => {
                            self.universe.require_for(Premise::LowerBound(feature), !is_broken)
                        }
                    }
                }
            }
        }
    }

    /// One of Ecore's own rules: an attribute's type is no class, and a reference's is no data type.
    fn require_right_sort(&mut self, atom: ObjectId) {
        let sorts = [(ecore::ATTRIBUTE, ecore::CLASS), (ecore::REFERENCE, ecore::DATA_TYPE)];
        let Some((_, wrong)) = sorts.into_iter().find(|it| self.universe.store.is_kind_of(atom, it.0)) else { return };
        for (is_type, ty) in self.slot(atom, ecore::TYPE).items {
            if ty.object().is_some_and(|ty| self.universe.store.is_kind_of(ty, wrong)) {
                self.universe.require_for(Premise::Invariant("ecore".into(), Span::NONE), !is_type);
            }
        }
    }

    /// For each object and each of its invariants and derived features: where it is certainly broken, and where that is
    /// not known. Null stands for the model as a whole.
    fn breaches(&mut self, model: Model, units: &[Unit], subjects: &[(Lit, Item)]) -> Step<Vec<(Flaw, Lit, Lit)>> {
        let mut found = Vec::new();
        self.run.models = vec![model];
        let schema = self.universe.store.schema().clone();
        for (exists, object) in objects_among(subjects) {
            let class = self.universe.store.class_of(object);
            for &feature in schema[class]
                .features
                .iter()
                .filter(|&feature| self.definitions.derivations.contains_key(feature))
                .collect::<Vec<_>>()
            {
                let judge = |this: &mut Self| {
                    let mut values = Entries::default();
                    let derived = this.recovering(|this| {
                        this.derive(object, feature)
                            .map(|derived| values = derived.unwrap_or_default())
                            .map(|()| Sym::null())
                    })?;
                    let has_failed = this.any(derived.when(|item| !item.is_null()));
                    let values = Entries::of(this.guarded(!has_failed, values.items));
                    Ok(this.breaks_bounds(feature, &values))
                };
                if schema[feature].lower > 0 || schema[feature].many && schema[feature].upper.is_some() {
                    found.push(self.judged(Flaw::Multiplicity(class, feature), exists, judge)?);
                }
            }
        }
        for unit in units {
            (self.run.globals, self.run.calls, self.run.outcome) = Default::default();
            unit.constraints
                .before
                .iter()
                .try_for_each(|&block| self.inline(unit, &unit[block], Vec::new()).map(drop))?;
            for context in &unit.constraints.contexts {
                for (exists, subject) in
                    subjects.iter().filter(|(_, subject)| self.is_in_context(context, subject)).collect::<Vec<_>>()
                {
                    for invariant in context
                        .invariants
                        .iter()
                        .filter(|invariant| !invariant.lazy && invariant.severity == Severity::Error)
                    {
                        let judge =
                            |this: &mut Self| this.verdict(unit, context, invariant, subject).map(|verdict| verdict.1);
                        found.push(self.judged(Flaw::Invariant(invariant.name, invariant.span), *exists, judge)?);
                    }
                }
            }
        }
        Ok(found)
    }

    /// Runs one check by itself. One that fails is broken.
    fn judged(
        &mut self,
        flaw: Flaw,
        exists: Lit,
        judge: impl FnOnce(&mut Self) -> Step<Lit>,
    ) -> Step<(Flaw, Lit, Lit)> {
        let (outer, order) = (self.run.outcome.clone(), std::mem::replace(&mut self.run.order_matters, Lit::FALSE));
        let is_broken = judge(self)?;
        let (fails, doubt) = (self.fails(), self.doubt());
        let is_broken = self.or(is_broken, fails);
        (self.run.outcome, self.run.order_matters) = (outer, order);
        Ok((flaw, self.logic().all([exists, is_broken, !doubt]), self.and(exists, doubt)))
    }

    fn is_in_context(&self, context: &Context, subject: &Item) -> bool {
        match (context.class, subject.object()) {
            (Some(class), Some(object)) => self.universe.store.is_kind_of(object, class),
            (class, object) => class.is_none() && object.is_none(),
        }
    }

    /// Where an invariant holds, and where it is broken. Elsewhere it does not apply.
    fn verdict(&mut self, unit: &Unit, context: &Context, invariant: &Invariant, subject: &Item) -> Step<(Lit, Lit)> {
        let applies = context.guard.map_or(Ok(Lit::TRUE), |guard| {
            self.call(unit, &unit[guard], vec![subject.clone().into()]).map(|value| value.is(true))
        })?;
        let verdict =
            self.under(applies, |this| this.call(unit, &unit[invariant.check], vec![subject.clone().into()]))?;
        let is_broken = self.any(verdict.when(|item| !item.is_null() && !item.known().is_some_and(Value::is_true)));
        Ok((self.and(applies, verdict.is(true)), self.and(applies, is_broken)))
    }

    pub(crate) fn satisfies(&mut self, unit: &Unit, subject: &Item, name: &Item) -> Step {
        let Some(name) = name.known().and_then(Value::as_str) else {
            return self.give_up("a constraint whose name is computed");
        };
        if subject.object().is_none() {
            return Ok(Sym::known(false));
        }
        let contexts = unit
            .constraints
            .contexts
            .iter()
            .filter(|context| context.class.is_none() || self.is_in_context(context, subject));
        let Some((context, invariant)) = contexts
            .flat_map(|context| context.invariants.iter().map(move |invariant| (context, invariant)))
            .find(|(_, invariant)| invariant.name == name)
        else {
            return self.fail();
        };
        let (holds, is_broken) =
            self.verdict(unit, context, invariant, if context.class.is_some() { subject } else { &Item::NULL })?;
        // One that is asked for is reported even if it is lazy, so the model is invalid wherever it is broken.
        if invariant.lazy && invariant.severity == Severity::Error {
            self.fail_if(is_broken);
        }
        Ok(Sym::boolean(holds))
    }

    fn breaks_bounds(&mut self, feature: FeatureId, values: &Entries) -> Lit {
        let definition = &self.schema()[feature];
        let (lower, upper) =
            (definition.lower as usize, definition.upper.filter(|_| definition.many).map(|upper| upper as usize));
        let lits: Vec<_> = self.unordered(values).into_iter().map(|entry| entry.0).collect();
        let (lower, upper) = (lower.min(lits.len() + 1), upper.filter(|&upper| upper < lits.len()));
        let reached = self.logic().at_least(lits, upper.map_or(0, |upper| upper + 1).max(lower));
        self.or(!reached[lower], upper.map_or(Lit::FALSE, |upper| reached[upper + 1]))
    }

    /// Where each flaw is certainly in a model as the run has left it. Also, where that cannot be told.
    pub fn flaws(&mut self, model: Model, units: &[Unit]) -> Result<(Vec<(Flaw, Lit)>, Lit), TooLarge> {
        let mut run = Run::default();
        std::mem::swap(&mut run.heap, &mut self.run.heap);
        let outer = std::mem::replace(&mut self.run, run);
        let found = self.find_flaws(model, units);
        let (doubt, inner) = (self.doubt(), std::mem::replace(&mut self.run, outer));
        self.run.heap = inner.heap;
        let mut flaws = indexmap::IndexMap::new();
        let mut doubts = vec![doubt];
        for (flaw, is_broken, doubt) in found.map_err(|_| TooLarge)? {
            let known = flaws.entry(flaw).or_insert(Lit::FALSE);
            *known = self.universe.logic.or(*known, is_broken);
            doubts.push(doubt);
        }
        Ok((flaws.into_iter().filter(|flaw| flaw.1 != Lit::FALSE).collect(), self.any(doubts)))
    }

    /// The objects of a model, each once.
    pub(crate) fn members(&mut self, model: Model) -> Step<Vec<(Lit, ObjectId)>> {
        let all = match self.universe.input_at(model.resource) {
            Some(input) => {
                self.universe.instances(input, ecore::OBJECT, false).into_iter().map(|atom| atom.1).collect()
            }
            None => Vec::new(),
        };
        let made = self.made_for(model.resource, |_| true);
        let all: Vec<_> = all.into_iter().chain(made.items.iter().filter_map(|entry| entry.1.object())).collect();
        all.into_iter().map(|object| Ok((self.is_in_model(object)?, object))).collect()
    }

    fn find_flaws(&mut self, model: Model, units: &[Unit]) -> Step<Vec<(Flaw, Lit, Lit)>> {
        let schema = self.universe.store.schema().clone();
        let members = self.members(model)?;
        let (mut found, mut ids) = (Vec::new(), Entries::default());
        for &(is_member, object) in &members {
            let class = self.universe.store.class_of(object);
            // Ecore has rules of its own, which are not followed.
            let any_feature = schema[class].features.first().filter(|_| schema[class].package == ecore::PACKAGE_ID);
            found.extend(any_feature.map(|&feature| (Flaw::Multiplicity(class, feature), Lit::FALSE, is_member)));
            for &feature in schema[class]
                .features
                .iter()
                .filter(|&feature| !self.definitions.derivations.contains_key(feature))
                .collect::<Vec<_>>()
            {
                let definition = &schema[feature];
                let has_keys = !definition.keys.is_empty()
                    || definition.class().is_some_and(|class| self.universe.store.is_map_entry(class));
                let is_id = schema[class].id_attribute == Some(feature);
                if definition.lower == 0 && (!definition.many || definition.upper.is_none()) && !has_keys && !is_id {
                    continue;
                }
                let values = self.slot(object, feature);
                let is_broken = self.breaks_bounds(feature, &values);
                let is_subtle = definition.unsettable && definition.lower > 0 && !definition.default.is_null()
                    || schema[definition.owner].package == ecore::PACKAGE_ID;
                let doubt = if has_keys { self.logic().several(values.lits()) } else { is_subtle.into() };
                found.push((
                    Flaw::Multiplicity(class, feature),
                    self.logic().all([is_member, is_broken, !doubt]),
                    self.and(is_member, doubt),
                ));
                for (holds, id) in self.guarded(is_member, values.items.into_iter().filter(|_| is_id)) {
                    let is_default = self.same(&id, &definition.default.clone().into(), Equality::Java)?;
                    let (is_taken, holds) = (self.includes(&ids, &id, Equality::Java)?, self.and(holds, !is_default));
                    found.push((Flaw::DuplicateId(class, feature), self.and(holds, is_taken), Lit::FALSE));
                    ids.items.push((holds, id));
                }
            }
        }
        let subjects: Vec<_> =
            members.into_iter().map(|(lit, object)| (lit, object.into())).chain([(Lit::TRUE, Item::NULL)]).collect();
        found.extend(self.breaches(model, units, &subjects)?);
        Ok(found)
    }

    /// Fails the run where a model refers to an object that is in no model, since EMF cannot save it then.
    pub fn require_saveable(&mut self, model: Model) -> Result<(), TooLarge> {
        if !self.run.heap.has_placeless() {
            return Ok(());
        }
        let schema = self.universe.store.schema().clone();
        let mut check = || -> Step<()> {
            for (is_member, object) in self.members(model)? {
                let links = &schema[self.universe.store.class_of(object)].features;
                for &feature in links
                    .iter()
                    .filter(|&&feature| schema[feature].kind == FeatureKind::Link && schema[feature].is_saved())
                {
                    for (is_linked, target) in objects_among(&self.slot(object, feature).items) {
                        let is_in_model = self.is_in_model(target)?;
                        let dangles = self.logic().all([is_member, is_linked, !is_in_model]);
                        self.run.site = self.universe.store.span(object);
                        self.fail_if(dangles);
                    }
                }
            }
            Ok(())
        };
        check().map_err(|_| TooLarge)
    }
}
