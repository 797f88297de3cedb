//! Acceleo 3's library, and what both dialects make their text with.
//!
//! A template is a function that gives a string. Only files and protected areas have effects.

pub mod areas;
pub mod charset;
pub mod classic;
pub mod collections;
pub mod files;
pub mod model;
pub mod properties;
pub mod strings;
pub mod text;
