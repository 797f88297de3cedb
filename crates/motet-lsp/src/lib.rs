//! The language server. Internal to motet.
