//! The sites of Acceleo 3.

use motet_acceleo::syntax::{Around, Body, Member, MemberKind, Piece, PieceKind, Test, Variable};
use motet_base::{Source, Span};
use motet_ocl::syntax::Expr;

use super::{Guard, Language, Sites, Statement};

pub(super) fn sites<'s>(source: &'s Source, members: &[Member]) -> Sites<'s> {
    let mut sites = Sites::new(source, Language::Ocl);
    for member in members {
        sites.scoped(member.parameters.iter().map(|(name, _)| name.name), |sites| match &member.kind {
            MemberKind::Query(query) => sites.ocl(&query.1),
            MemberKind::Template(template) => {
                sites.tag_guard(&template.guard, member.span);
                template.post.iter().for_each(|post| sites.ocl(post));
                sites.tag_variables(&template.variables);
                sites.pieces(&template.body);
            }
        });
    }
    sites
}

impl Sites<'_> {
    fn tag_guard(&mut self, guard: &Option<Expr>, block: Span) {
        let Some(test) = guard else { return };
        self.guards.extend(self.clause("?", test.span, block).map(|clause| Guard { test: Some(test.span), clause }));
        self.ocl(test);
    }

    fn tag_variables(&mut self, variables: &[Variable]) {
        for variable in variables {
            variable.value.iter().for_each(|value| self.ocl(value));
            self.scope.push(variable.name.name);
        }
    }

    fn around(&mut self, around: &Around, tag: Span) {
        for (keyword, value) in [("before", &around.before), ("separator", &around.separator), ("after", &around.after)]
        {
            let Some(value) = value else { continue };
            self.separators.extend(self.clause(keyword, value.span, tag));
            self.ocl(value);
        }
    }

    fn pieces(&mut self, body: &Body) {
        body.iter().for_each(|piece| self.scoped([], |sites| sites.piece(piece)));
    }

    fn piece(&mut self, Piece { kind, span }: &Piece) {
        match kind {
            PieceKind::Text(_) => return self.texts.push(*span),
            PieceKind::Comment | PieceKind::Trace(_) => return,
            PieceKind::Super => {}
            PieceKind::Value(value) => {
                self.ocl(&value.0);
                self.around(&value.1, *span);
            }
            PieceKind::Choice(branches) => {
                for branch in branches {
                    match &branch.test {
                        Test::Condition(condition) => {
                            self.conditions.push(condition.span);
                            self.ocl(condition);
                        }
                        Test::Binding(name, ty, value) => {
                            self.classes.push(ty.span);
                            self.ocl(value);
                            self.scope.push(name.name);
                        }
                        Test::Otherwise => {}
                    }
                    if branches.len() > 1 {
                        self.branches.push(branch.body.iter().map(|piece| piece.span).collect());
                    }
                    self.pieces(&branch.body);
                }
            }
            PieceKind::For(block) => {
                self.ocl(&block.source);
                self.scope.extend(block.variable.iter().map(|(name, _)| name.name));
                self.around(&block.around, *span);
                self.tag_guard(&block.guard, *span);
                self.tag_variables(&block.variables);
                self.pieces(&block.body);
            }
            PieceKind::File(block) => {
                self.ocl(&block.path);
                self.pieces(&block.body);
            }
            PieceKind::Protected(id, body) => {
                self.ocl(id);
                self.pieces(body);
            }
        }
        self.statements.push(Statement { span: *span, is_call: false, is_bare: false });
    }
}
