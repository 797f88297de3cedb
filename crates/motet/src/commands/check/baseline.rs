//! The findings that a project has accepted, so that only new ones fail.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use motet_base::{Changes, Diagnostic, Result, counted};
use motet_project::Project;
use motet_search::check::Finding;
use serde_json::json;

const FILE_NAME: &str = "motet-baseline.json";
const VERSION: u64 = 1;
/// Ends the entry of a finding that needs a loose object. It does not accept the same fault on a rooted input.
const LOOSE: &str = " (loose)";

pub struct Baseline {
    path: PathBuf,
    /// The keys of each subject's findings.
    accepted: BTreeMap<String, BTreeSet<String>>,
}

fn entry(finding: &Finding) -> String {
    format!("{}{}", finding.key, if finding.is_loose() { LOOSE } else { "" })
}

impl Baseline {
    /// A file that the user named must be there, unless it is about to be written.
    pub fn open(project: &Project, named: Option<&Path>, will_be_written: bool) -> Result<Baseline> {
        let path = named.map_or_else(|| project.root.join(FILE_NAME), Path::to_owned);
        if !project.world.files.is_file(&path) && (named.is_none() || will_be_written) {
            return Ok(Baseline { path, accepted: BTreeMap::new() });
        }
        let source = project.world.read(&path)?;
        let refusal = |why: String| Diagnostic::plain(format!("cannot read the baseline `{}`: {why}", path.display()));
        let document: serde_json::Value =
            serde_json::from_str(&source.text).map_err(|error| refusal(error.to_string()))?;
        match document.get("version").and_then(serde_json::Value::as_u64) {
            Some(VERSION) => {}
            Some(other) => {
                return Err(refusal(format!("it has version {other}, and this motet reads version {VERSION}")));
            }
            None => return Err(refusal("it has no `version`".into())),
        }
        let accepted = serde_json::from_value(document["accepted"].clone());
        let accepted =
            accepted.map_err(|_| refusal("`accepted` must give a list of strings for each program".into()))?;
        Ok(Baseline { path, accepted })
    }

    pub fn accepts(&self, subject: &str, finding: &Finding) -> bool {
        self.accepted.get(subject).is_some_and(|keys| keys.contains(&finding.key) || keys.contains(&entry(finding)))
    }

    /// Accepts these findings of a subject. If they are all that there are, no others stay accepted.
    pub fn accept(&mut self, subject: &str, findings: &[Finding], are_all: bool) {
        let keys = self.accepted.entry(subject.into()).or_default();
        if are_all {
            keys.clear();
        }
        keys.extend(findings.iter().map(entry));
        self.accepted.retain(|_, keys| !keys.is_empty());
    }

    /// Gives a line that says what was written.
    pub fn stage(&self, changes: &mut Changes) -> Result<String> {
        changes
            .write(&self.path, format!("{:#}\n", json!({"version": VERSION, "accepted": self.accepted})).as_bytes())?;
        Ok(format!("wrote {}", self.path.display()))
    }

    /// A line about the entries that no finding needs any more.
    pub fn stale(&self, subject: &str, findings: &[Finding]) -> Option<String> {
        let needed: BTreeSet<_> = findings.iter().map(|finding| finding.key.as_str()).collect();
        let stale =
            self.accepted.get(subject)?.iter().filter(|key| !needed.contains(key.trim_end_matches(LOOSE))).count();
        let (path, findings) = (self.path.display(), counted(stale, "finding"));
        (stale > 0)
            .then(|| format!("{path} lists {findings} that did not show; `--update-baseline` brings it up to date"))
    }
}
