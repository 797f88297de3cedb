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
    motet_base::shortened(&text.replace(['\n', '\r'], " "), WIDEST)
}
