//! The mutation operators, one in each file.

mod add_assignment;
mod add_block;
mod add_break;
mod add_call;
mod add_guard;
mod add_operand;
mod add_return;
mod add_rule;
mod add_target;
mod add_true;
mod add_variable;
mod change_arithmetic;
mod change_assigned_feature;
mod change_assigned_value;
mod change_boolean;
mod change_class;
mod change_comparison;
mod change_literal;
mod change_logic;
mod change_lower_bound;
mod change_number;
mod change_property;
mod change_returned_value;
mod change_source_class;
mod change_string;
mod change_target_class;
mod change_upper_bound;
mod change_variable;
mod delete_binding;
mod delete_branch;
mod delete_context;
mod delete_guard;
mod delete_invariant;
mod delete_opposite;
mod delete_rule;
mod delete_separator;
mod delete_statement;
mod delete_supertype;
mod delete_target;
mod delete_text;
mod drop_call;
mod drop_modifier;
mod drop_navigation;
mod drop_not;
mod drop_operand;
mod fix_condition;
mod make_cached;
mod make_lazy;
mod negate_condition;
mod negate_guard;
mod rename_rule;
mod reuse_rule_name;
mod swap_arguments;
mod swap_operation;
mod toggle_abstract;
mod toggle_containment;
mod widen_result;

use crate::code::Code;
use crate::declarations::Declarations;
use crate::edit::Edit;

/// Where two make the same change, it is the earlier one's.
pub static OPERATORS: &[&Operator] = &[
    &delete_rule::OPERATOR,
    &add_rule::OPERATOR,
    &reuse_rule_name::OPERATOR,
    &make_lazy::OPERATOR,
    &drop_modifier::OPERATOR,
    &change_source_class::OPERATOR,
    &change_target_class::OPERATOR,
    &add_target::OPERATOR,
    &delete_target::OPERATOR,
    &negate_guard::OPERATOR,
    &delete_guard::OPERATOR,
    &delete_invariant::OPERATOR,
    &negate_condition::OPERATOR,
    &fix_condition::OPERATOR,
    &delete_branch::OPERATOR,
    &delete_statement::OPERATOR,
    &delete_binding::OPERATOR,
    &add_assignment::OPERATOR,
    &add_return::OPERATOR,
    &add_break::OPERATOR,
    &change_assigned_feature::OPERATOR,
    &change_assigned_value::OPERATOR,
    &change_returned_value::OPERATOR,
    &drop_not::OPERATOR,
    &change_comparison::OPERATOR,
    &change_logic::OPERATOR,
    &change_arithmetic::OPERATOR,
    &drop_operand::OPERATOR,
    &add_operand::OPERATOR,
    &change_string::OPERATOR,
    &change_number::OPERATOR,
    &change_boolean::OPERATOR,
    &change_literal::OPERATOR,
    &change_property::OPERATOR,
    &drop_navigation::OPERATOR,
    &change_variable::OPERATOR,
    &change_class::OPERATOR,
    &swap_operation::OPERATOR,
    &drop_call::OPERATOR,
    &swap_arguments::OPERATOR,
    &delete_context::OPERATOR,
    &delete_text::OPERATOR,
    &delete_separator::OPERATOR,
    &change_lower_bound::OPERATOR,
    &change_upper_bound::OPERATOR,
    &toggle_abstract::OPERATOR,
    &toggle_containment::OPERATOR,
    &delete_supertype::OPERATOR,
    &delete_opposite::OPERATOR,
    &rename_rule::OPERATOR,
    &add_guard::OPERATOR,
    &add_true::OPERATOR,
    &add_variable::OPERATOR,
    &add_call::OPERATOR,
    &add_block::OPERATOR,
    &widen_result::OPERATOR,
    &make_cached::OPERATOR,
];

pub struct Operator {
    pub name: &'static str,
    /// It is used only when asked for, since its mutants seldom change a result.
    pub is_optional: bool,
    /// Its changes can matter to a run that does not reach the changed text.
    pub(crate) acts_anywhere: bool,
    /// It guesses at names or types, and a guess that fails wherever it is reached is no mutant.
    pub(crate) is_typed: bool,
    pub(crate) edits: Edits,
}

#[derive(Clone, Copy)]
pub(crate) enum Edits {
    OfCode(fn(&Code) -> Vec<Edit>),
    OfDeclarations(fn(&Declarations) -> Vec<Edit>),
}

impl Operator {
    const fn of_code(name: &'static str, edits: fn(&Code) -> Vec<Edit>) -> Self {
        Operator { name, is_optional: false, acts_anywhere: false, is_typed: false, edits: Edits::OfCode(edits) }
    }

    const fn of_declarations(name: &'static str, edits: fn(&Declarations) -> Vec<Edit>) -> Self {
        Operator { name, is_optional: false, acts_anywhere: true, is_typed: false, edits: Edits::OfDeclarations(edits) }
    }

    const fn optional(self) -> Self {
        Operator { is_optional: true, ..self }
    }

    const fn anywhere(self) -> Self {
        Operator { acts_anywhere: true, ..self }
    }

    const fn typed(self) -> Self {
        Operator { is_typed: true, ..self }
    }
}
