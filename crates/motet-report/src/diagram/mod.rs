//! Models, metamodels and chains as graphs to draw.

mod chain;
mod classes;
mod objects;

pub use chain::chain;
pub use classes::classes;
pub use objects::objects;

/// The characters of one line in a box.
const WIDEST: usize = 48;

/// On one line that fits a box.
fn shortened(text: &str) -> String {
    let text = text.replace(['\n', '\r'], " ");
    text.char_indices().nth(WIDEST).map_or(text.clone(), |(cut, _)| format!("{}…", &text[..cut]))
}
