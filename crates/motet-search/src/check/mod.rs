//! Finding a program's faults with no test written.

mod cause;
mod chained;
mod key;
mod routes;
mod set_order;
mod solved;
pub mod statics;
mod unbuilt;

use motet_base::{Diagnostic, Result, Severity, World};
use motet_ir::FaultKind;

pub use cause::Cause;

use crate::{Ending, Hunt, Options, Placement, Subject, Tally, Witness};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum What {
    /// The program stops with an error.
    Error,
    InvalidOutput,
    /// Eclipse lets it pass, and it is probably a mistake.
    Suspect,
    /// A rule or branch that no input within the scope reaches.
    Dead,
    /// Wrong whatever the input.
    Static,
}

impl What {
    /// What reports call it.
    pub fn name(self) -> &'static str {
        match self {
            What::Error => "error",
            What::InvalidOutput => "invalid-output",
            What::Suspect => "suspect",
            What::Dead => "dead",
            What::Static => "static",
        }
    }
}

pub struct Finding {
    pub what: What,
    /// The message, the place and the callers, as the witness's replay gave them.
    pub diagnostic: Diagnostic,
    /// Dead code and static faults have neither.
    pub shown: Option<(Cause, Witness)>,
    /// What baselines and saved tests know it by. It has no line number. [`check`] fills it in last.
    pub key: String,
}

impl Finding {
    pub fn witness(&self) -> Option<&Witness> {
        self.shown.as_ref().map(|(_, witness)| witness)
    }

    /// Whether only inputs with an object outside any container were found to show it.
    pub fn is_loose(&self) -> bool {
        self.witness().is_some_and(|witness| witness.placement == Placement::Loose)
    }
}

pub struct Report {
    /// The gravest first, and then in the order of the text.
    pub findings: Vec<Finding>,
    /// Errors among the findings again, as they surface in other rules. Each has the key of its finding.
    pub routes: Vec<Finding>,
    /// What kept runs from ending as they would in Eclipse, such as a call into Java.
    pub unknown: Vec<Diagnostic>,
    pub tally: Tally,
    pub ending: Ending,
}

/// Tries both rooted and loose inputs. Unless the options' placement is loose, a finding that needs a loose object is
/// only a warning.
pub fn check(subject: &dyn Subject, world: &World, options: &Options) -> Result<Report> {
    let both = options.loose();
    let judge = |trial: &mut crate::Trial| cause::causes(subject, trial).into_iter().map(|(cause, _)| cause).collect();
    let mut hunt = Hunt::new(subject, &both, judge);
    if let Some(chain) = subject.as_chain() {
        crate::reach::deep_inputs(chain, options)?.iter().for_each(|input| _ = hunt.offer(input));
    }
    let ending = hunt.sample(usize::MAX)?;

    let mut findings = solved::solve(&mut hunt);
    let ending = options.stop().unwrap_or(ending);

    if hunt.tally.runs == 0 && ending == Ending::Exhausted {
        let none = Diagnostic::plain("no valid input was found, so nothing was checked");
        return Err(none.with_help("`motet find` says whether the constraints contradict each other"));
    }
    findings.extend(hunt.witnesses().iter().filter_map(|(cause, witness)| shown(&hunt, cause, witness)));
    let mut routes = routes::split_off(world, &mut findings);
    statics::add(subject, &mut findings);
    for finding in findings.iter_mut().chain(&mut routes) {
        finding.key = key::key(subject, world, finding);
        subject.as_chain().into_iter().for_each(|chain| chained::add_trace(chain, finding));
        if finding.is_loose() && options.placement == Placement::Rooted {
            finding.diagnostic.severity = Severity::Warning;
        }
    }
    key::make_distinct(&mut findings);
    findings
        .sort_by_key(|finding| (std::cmp::Reverse(finding.diagnostic.severity), finding.what, finding.diagnostic.span));
    let unknown = hunt.unknown.values().filter(|fault| fault.kind != FaultKind::Limit);
    let mut unknown: Vec<_> = unknown.map(|fault| fault.diagnostic.clone()).collect();
    unknown.extend(findings.is_empty().then(|| unbuilt::unbuilt(subject)).flatten());
    Ok(Report { findings, routes, unknown, tally: hunt.tally, ending })
}

fn shown(hunt: &Hunt<Cause>, cause: &Cause, witness: &Witness) -> Option<Finding> {
    let causes = cause::causes(hunt.subject, &mut hunt.replay(&witness.input));
    let (_, diagnostic) = causes.into_iter().find(|(found, _)| found == cause)?;
    let what = match cause {
        Cause::Error(_) | Cause::Surfaced(_) | Cause::Failure(_) | Cause::Recursion(_) => What::Error,
        Cause::InvalidOutput { .. } if diagnostic.severity == Severity::Error => What::InvalidOutput,
        Cause::InvalidOutput { .. } | Cause::Suspect(_) | Cause::Endless => What::Suspect,
    };
    Some(Finding { what, diagnostic, shown: Some((cause.clone(), witness.clone())), key: String::new() })
}
