//! Executing loops.

use indexmap::IndexMap;
use motet_base::Span;
use motet_finder::Lit;
use motet_ir::{Condition, Expr, ExprKind, Local, Statement};
use rustc_hash::FxBuildHasher;

use crate::Evaluator;
use crate::call::Known;
use crate::evaluator::Step;
use crate::expr::Frame;
use crate::statement::Exit;
use crate::value::{Entries, Identity, Item, Sym};

/// The rounds of a `while` that are followed once it depends on the input whether there are more.
const MOST_OPEN_ROUNDS: usize = 24;

/// What the round of each element does on its own.
type Rounds = IndexMap<Identity, Known, FxBuildHasher>;

impl Evaluator<'_> {
    pub(crate) fn for_each(&mut self, frame: &mut Frame, source: &Expr, element: Local, body: &Expr) -> Step {
        let entries = self.eval_entries(frame, source)?;
        let is_entered = self.any(entries.lits());
        self.branch(source.span, &Sym::boolean(is_entered));
        let mut round = |this: &mut Self, item: &Item| {
            let origin = this.origin_among([item]);
            this.declare(frame, element, item.clone().into());
            this.about(origin, |this| this.catching(Exit::Continue, |this| this.eval(frame, body)))
        };
        let is_alone = !assigns_outside(body, element);
        let is_worth_trying = is_alone && (entries.arbitrary || self.has_repeats(&entries));
        let known = if is_worth_trying { self.rounds_apart(&entries, &mut round)? } else { None };
        let turns = (entries.arbitrary && is_alone && !may_leave(body)).then(|| self.turns(&entries));
        match &known {
            Some(known) if entries.arbitrary => self.note_rival_exits(&entries, known),
            _ if turns.is_none() => self.observe_order(&entries),
            _ => {}
        }
        self.catching(Exit::Break, |this| {
            for (index, (present, item)) in entries.items.iter().enumerate() {
                this.under(*present, |this| match &known {
                    Some(known) => this.replay(&known[&item.identity()]),
                    None => this.in_turn(turns.as_ref().map(|turns| &turns[index]), |this| round(this, item)).map(drop),
                })?;
            }
            Ok(Sym::null())
        })
    }

    /// The round of each element on its own, if none changes anything.
    pub(crate) fn rounds_apart(
        &mut self,
        entries: &Entries,
        round: &mut dyn FnMut(&mut Self, &Item) -> Step,
    ) -> Step<Option<Rounds>> {
        let mut all = Rounds::default();
        for (_, item) in self.gather(entries.items.iter().cloned()) {
            let Some(known) = self.apart(|this| round(this, &item))? else { return Ok(None) };
            all.insert(item.identity(), known);
        }
        Ok(Some(all))
    }

    /// The order of rounds that change nothing shows only where two would end the loop in different ways.
    fn note_rival_exits(&mut self, entries: &Entries, known: &Rounds) {
        let mut ways = IndexMap::<_, Lit, FxBuildHasher>::default();
        for (present, item) in &entries.items {
            let Known { exits, outcome, .. } = &known[&item.identity()];
            let jumps = exits.iter().flat_map(|(exit, taken, value)| {
                value.0.iter().map(|(lit, item)| (Some((*exit, item.identity())), [*taken, *lit, outcome.alive]))
            });
            for (way, lits) in jumps.chain([(None, [!outcome.alive; 3])]) {
                let (here, any) = (self.logic().all(lits.into_iter().chain([*present])), ways.entry(way));
                let any = any.or_insert(Lit::FALSE);
                *any = self.or(*any, here);
            }
        }
        let has_two = self.logic().several(ways.into_values());
        self.order_matters_if(has_two);
    }

    /// Where order is exact an element has an entry for each position, and one round can often serve for them all.
    pub(crate) fn has_repeats(&mut self, entries: &Entries) -> bool {
        entries.distinct && self.unordered(entries).len() < entries.items.len()
    }

    pub(crate) fn repeat(&mut self, frame: &mut Frame, condition: &Condition, body: &Expr, span: Span) -> Step {
        let mut open_rounds = 0;
        while self.run.guard != Lit::FALSE {
            let before = self.run.guard;
            let (holds, _) = self.decide(frame, condition)?;
            self.under(!holds, |this| this.jump(Exit::Break, Sym::null()))?;
            self.catching(Exit::Continue, |this| this.eval(frame, body))?;
            open_rounds += usize::from(self.run.guard != before);
            if open_rounds > MOST_OPEN_ROUNDS {
                self.run.site = span;
                return self.give_up("a loop of many rounds");
            }
            if self.run.guard != before && !self.may_be_reached() {
                break;
            }
        }
        Ok(Sym::null())
    }
}

/// Whether a loop's body may end the loop.
fn may_leave(body: &Expr) -> bool {
    let (mut own, mut leaves) = (Vec::new(), false);
    body.walk(&mut |expr| {
        let ExprKind::Statement(statement) = &expr.kind else { return };
        match **statement {
            Statement::Labelled { label, .. } => own.push(label),
            Statement::Leave { label, .. } => leaves |= !own.contains(&label),
            Statement::Break | Statement::Return(_) => leaves = true,
            _ => {}
        }
    });
    leaves
}

/// Whether a loop's body assigns a variable that outlives a round.
pub(crate) fn assigns_outside(body: &Expr, element: Local) -> bool {
    let (mut own, mut assigns) = (vec![element], false);
    body.walk(&mut |expr| match &expr.kind {
        ExprKind::Let { local, .. } => own.push(*local),
        ExprKind::Statement(statement) => match **statement {
            Statement::Declare { local, .. } | Statement::ForEach { element: local, .. } => own.push(local),
            Statement::Assign { local, .. } => assigns |= !own.contains(&local),
            _ => {}
        },
        _ => {}
    });
    assigns
}
