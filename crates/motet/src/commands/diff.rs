//! `motet diff`.

use std::path::PathBuf;

use clap::Args;
use motet_base::{Result, counted};
use motet_model::compare::{Difference, Order, Side, differences};
use motet_model::{ObjectId, Paths};
use serde_json::json;

use crate::console::{Console, Status};
use crate::options::{Format, FormatFlag, MetamodelFlags};

#[derive(Args)]
pub struct Diff {
    /// The model that is expected
    old: PathBuf,
    /// The model to compare with it
    new: PathBuf,
    /// Let no order count, even in features that are declared ordered
    #[arg(long)]
    unordered: bool,
    #[command(flatten)]
    metamodels: MetamodelFlags,
    #[command(flatten)]
    format: FormatFlag,
}

impl Diff {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let project = self.metamodels.project(console, &self.old)?;
        let opened = project.open_models(&[self.old.clone(), self.new.clone()])?;
        console.report_all(&opened.warnings);
        let store = &opened.store;
        let [old, new] = [0, 1].map(|index| Side { store, resource: opened.resources[index] });
        let found = differences(old, new, if self.unordered { Order::Ignored } else { Order::AsDeclared });
        let location = |object: Option<ObjectId>| console.world.location(store.span(object?));
        if self.format.format == Format::Json {
            let mut paths = Paths::new(store);
            let mut side = |object: Option<ObjectId>| {
                Some(json!({"object": paths.path(object?), "line": location(object).map(|at| at.line)}))
            };
            let entry = |found: &Difference| {
                let feature = found.feature.map(|feature| store.schema()[feature].name.as_str());
                let [old, new] = [found.expected, found.actual].map(&mut side);
                json!({"old": old, "new": new, "feature": feature, "message": found.message})
            };
            console.print_json(&json!({"differences": found.iter().map(entry).collect::<Vec<_>>()}));
        } else {
            let line = |found: &Difference| match location(found.actual).or(location(found.expected)) {
                Some(place) => format!("{place}: {}\n", found.message),
                None => format!("{}\n", found.message),
            };
            let verdict =
                if found.is_empty() { "the models are the same".into() } else { counted(found.len(), "difference") };
            console.print(&format!("{}{verdict}\n", found.iter().map(line).collect::<String>()));
        }
        Ok(Status::found_if(!found.is_empty()))
    }
}
