//! Mutation operators, and the sorting of mutants. Internal to motet.
