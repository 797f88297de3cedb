//! Evaluating iterations.

use indexmap::IndexMap;
use motet_base::Span;
use motet_finder::Lit;
use motet_ir::{CollectionKind, Equality, Iteration, IterationKind, Op, Stop as EarlyStop};
use rustc_hash::FxBuildHasher;

use crate::Evaluator;
use crate::call::Known;
use crate::evaluator::Step;
use crate::expr::Frame;
use crate::library::Round;
use crate::loops::assigns_outside;
use crate::value::{Access, Entries, Identity, Item, Sym};

/// The elements that a closure is followed over.
const MOST_REACHED: usize = 64;

impl Evaluator<'_> {
    pub(crate) fn iterate(&mut self, frame: &mut Frame, iteration: &Iteration, span: Span) -> Step {
        let source = self.eval(frame, &iteration.source)?;
        self.each(source, |this, source| {
            this.run.site = iteration.source.span;
            if !source.is_collection() {
                return this.fail();
            }
            let entries = this.entries(&source)?;
            match &iteration.kind {
                IterationKind::Map { stop, finish } => {
                    this.map(frame, iteration, (&source, entries), stop.as_ref(), finish, span)
                }
                IterationKind::Fold { accumulator, initial } => {
                    this.observe_order(&entries);
                    let mut value = this.eval(frame, initial)?;
                    for (present, item) in entries.items {
                        let next = this.under(present, |this| {
                            this.declare(frame, *accumulator, value.clone());
                            this.round(frame, iteration, item)
                        })?;
                        frame.locals[accumulator.0 as usize].1 = Sym::default();
                        value = this.merge(present, next, value);
                    }
                    Ok(value)
                }
                IterationKind::Closure { includes_source, equality, finish } => {
                    let Some(reached) = this.closure(frame, iteration, entries, *includes_source, *equality)? else {
                        return this.give_up("a closure over values, or with side effects");
                    };
                    this.run.site = span;
                    let shape = Item::list(CollectionKind::OrderedSet, *equality, Access::Constant, Entries::default());
                    this.shaped_like(finish, &[source, shape], reached)
                }
            }
        })
    }

    fn round(&mut self, frame: &mut Frame, iteration: &Iteration, item: Item) -> Step {
        let origin = self.origin_among([&item]);
        self.declare(frame, iteration.element, item.into());
        self.about(origin, |this| this.eval(frame, &iteration.body))
    }

    fn map(
        &mut self,
        frame: &mut Frame,
        iteration: &Iteration,
        (source, mut entries): (&Item, Entries),
        stop: Option<&EarlyStop>,
        finish: &'static Op,
        span: Span,
    ) -> Step {
        let mut hits = vec![Lit::TRUE, Lit::FALSE];
        if let Some(after) = stop.and_then(|stop| stop.after.as_ref()) {
            match &self.eval(frame, after)?.0[..] {
                [(_, Item::Known(count))] => hits.resize(
                    count.as_i64().map_or(usize::MAX, |count| count.max(1) as usize).min(entries.items.len() + 1) + 1,
                    Lit::FALSE,
                ),
                _ => return self.give_up("a count that depends on the input"),
            }
        }
        let mut is_worth_trying = entries.arbitrary || self.has_repeats(&entries);
        if stop.is_some()
            && !entries.arbitrary
            && self.meanings.of(finish).ignores_order()
            && self.only_recovers(iteration)
        {
            (entries.items, is_worth_trying) = (self.unordered(&entries), false);
        }
        let is_alone = !assigns_outside(&iteration.body, iteration.element);
        let known = match is_worth_trying && is_alone {
            true => self.rounds_apart(&entries, &mut |this, item| this.round(frame, iteration, item.clone()))?,
            false => None,
        };
        let (time, alive) = (self.run.heap.last_change(), self.run.outcome.alive);
        let mut rounds = Vec::new();
        let turns = (entries.arbitrary && is_alone && stop.is_none()).then(|| self.turns(&entries));
        for (index, (present, item)) in entries.items.iter().enumerate() {
            let reached = self.and(*present, !hits[hits.len() - 1]);
            let value = self.under(reached, |this| {
                let value = match known.as_ref().map(|known| &known[&item.identity()]) {
                    Some(known) => this.replay(known).map(|()| known.value.clone())?,
                    None => this.in_turn(turns.as_ref().map(|turns| &turns[index]), |this| {
                        this.round(frame, iteration, item.clone())
                    })?,
                };
                this.branch(iteration.body.span, &value);
                Ok(value)
            })?;
            if let Some(stop) = stop {
                let hit = self.and(reached, value.is(stop.on));
                self.logic().count_one_more(&mut hits, hit);
            }
            rounds.push(Round { present: *present, reached, item: item.clone(), value });
        }
        // Which elements an early stop spares depends on the order, and that shows if one of them fails.
        if let Some((stop, known)) = stop.zip(known).filter(|_| entries.arbitrary) {
            let mut ways = [Lit::FALSE; 2];
            for (present, item) in &entries.items {
                let Known { value, outcome, .. } = &known[&item.identity()];
                for (way, lit) in ways.iter_mut().zip([self.and(outcome.alive, value.is(stop.on)), !outcome.alive]) {
                    let here = self.and(*present, lit);
                    *way = self.or(*way, here);
                }
            }
            let has_both = self.logic().all(ways);
            self.order_matters_if(has_both);
        } else if !is_alone
            || stop.is_some() && (self.run.heap.last_change() != time || self.run.outcome.alive != alive)
        {
            self.observe_order(&entries);
        }
        self.run.site = span;
        self.finish(finish, source, &entries, rounds)
    }

    /// Whether an iteration's body cannot fail, so that it does not matter which elements it is evaluated for.
    fn only_recovers(&self, iteration: &Iteration) -> bool {
        matches!(iteration.body.kind, motet_ir::ExprKind::Recover(_))
    }

    /// The elements that can be reached. Nothing, unless they are all known and the body changes nothing.
    fn closure(
        &mut self,
        frame: &mut Frame,
        iteration: &Iteration,
        start: Entries,
        includes_source: bool,
        equality: Equality,
    ) -> Step<Option<Entries>> {
        let mut nodes: IndexMap<Identity, (Lit, Item), FxBuildHasher> =
            self.gather(start.items).into_iter().map(|entry| (entry.1.identity(), entry)).collect();
        let mut steps: Vec<(Known, Vec<(Lit, usize)>)> = Vec::new();
        while let Some((_, (_, item))) = nodes.get_index(steps.len()) {
            let item = item.clone();
            if item.known().is_none_or(|value| equality != Equality::Java && value.as_f64().is_some())
                || nodes.len() > MOST_REACHED
            {
                return Ok(None);
            }
            let mut successors = Entries::default();
            let Some(known) = self.apart(|this| {
                this.declare(frame, iteration.element, item.into());
                successors = this.eval_entries(frame, &iteration.body)?;
                Ok(Sym::null())
            })?
            else {
                return Ok(None);
            };
            let mut edges = Vec::new();
            for (lit, successor) in self.gather(successors.items) {
                let entry = nodes.entry(successor.identity());
                edges.push((lit, entry.index()));
                entry.or_insert((Lit::FALSE, successor));
            }
            steps.push((known, edges));
        }
        let mut followed: Vec<_> = nodes.values().map(|node| node.0).collect();
        let mut arrived = vec![Lit::FALSE; nodes.len()];
        for _ in 0..nodes.len() {
            let mut next = vec![Lit::FALSE; nodes.len()];
            for (from, (_, edges)) in steps.iter().enumerate() {
                self.spend(edges.len())?;
                for &(lit, to) in edges {
                    let arrives = self.and(followed[from], lit);
                    next[to] = self.or(next[to], arrives);
                }
            }
            if next == arrived {
                break;
            }
            arrived = next;
            followed = nodes.values().zip(&arrived).map(|(node, &arrived)| self.or(node.0, arrived)).collect();
        }
        for ((known, _), &is_followed) in steps.iter().zip(&followed) {
            self.under(is_followed, |this| this.replay(known))?;
        }
        let reached = if includes_source { followed } else { arrived };
        Ok(Some(Entries {
            distinct: true,
            arbitrary: true,
            ..Entries::of(reached.into_iter().zip(nodes.into_values().map(|node| node.1)))
        }))
    }
}
