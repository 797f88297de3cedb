//! The flags that raise limits. Every command has them.

use std::sync::atomic::Ordering;

use clap::Args;
use motet_base::Limits;
use motet_ir::library::java::regex::{DEFAULT_BACKTRACKS, MOST_BACKTRACKS};

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// Levels of nesting in a program or a test
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().nesting)]
    max_nesting: u64,
    /// Calls under way at once
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().call_depth)]
    max_call_depth: u64,
    /// Calls and loop rounds in one run [default: 50000000, and 50000 for each object of its models]
    #[arg(long, global = true, hide_short_help = true, value_name = "N")]
    max_steps: Option<u64>,
    /// Bytes of one string
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().value_size)]
    max_value_size: u64,
    /// Elements of one collection
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().collection_size)]
    max_collection_size: u64,
    /// Objects in one run
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().objects)]
    max_objects: u64,
    /// Bytes that the entities of one XML file expand to
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().entity_expansion)]
    max_entity_expansion: u64,
    /// Times that a regular expression backtracks for one match
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = DEFAULT_BACKTRACKS)]
    max_backtracks: usize,
    /// Megabytes of memory [default: 4096, or less where the system allows less]
    #[arg(long, global = true, hide_short_help = true, value_name = "MB")]
    pub max_memory: Option<u64>,
}

impl LimitFlags {
    /// Sets the limit that holds for the whole process, and gives the others.
    pub fn adopt(&self) -> Limits {
        MOST_BACKTRACKS.store(self.max_backtracks, Ordering::Relaxed);
        let usual = Limits::default();
        let (steps, steps_per_object) = self.max_steps.map_or((usual.steps, usual.steps_per_object), |most| (most, 0));
        Limits {
            nesting: self.max_nesting,
            call_depth: self.max_call_depth,
            steps,
            steps_per_object,
            value_size: self.max_value_size,
            collection_size: self.max_collection_size,
            objects: self.max_objects,
            entity_expansion: self.max_entity_expansion,
        }
    }
}
