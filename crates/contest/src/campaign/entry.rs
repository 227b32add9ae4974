//! One tool on its own, for experiments that are no contest.

use camino::Utf8Path;
use serde::Serialize;
use tiltyard_driver::Tool;

use super::fingerprint::Fingerprints;
use super::{Facts, Options, Problems, contestant, field, file, manifest, subjects};
use crate::benchmarks::{excerpt, is_safe_id, nearest};
use crate::{Error, Progress};

/// A tool, with what its `[[tool]]` says beside the way to run it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Entry {
    /// The tool.
    pub tool: Tool,
    /// How it tells what it cannot do.
    pub symptoms: Symptoms,
    /// Whether a contest hands it tests or mutants too.
    pub is_handed_more: bool,
}

/// What gives a tool's run on a snippet its verdict. The patterns are regular expressions.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Symptoms {
    /// The newest Java that it supports.
    pub max_java: Option<u32>,
    /// For a line of its output that says that it does not support something.
    pub unsupported: Vec<String>,
    /// For one that says that it ran out of time or memory.
    pub exhausted: Vec<String>,
    /// For one that says that it stopped on an exception.
    pub crashed: Vec<String>,
}

impl Entry {
    /// A tool that is in no campaign file. Its name must be fit for that of a folder.
    pub fn new(tool: Tool) -> Result<Self, Error> {
        if !is_safe_id(&tool.name) {
            return Err(Error::ToolName(tool.name));
        }
        Ok(Self {
            tool,
            symptoms: Symptoms::default(),
            is_handed_more: false,
        })
    }

    /// Like [`super::tool`].
    pub fn read(
        file: &Utf8Path,
        name: &str,
        shed: &Utf8Path,
        options: &Options,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let problems = &Problems::new(file);
        let campaign = file::Campaign::read_tools(file, problems)?;
        let jdk = &field::default_jdk(&campaign, options, problems)?;
        let finder = subjects::Finder {
            jdk,
            problems,
            progress,
        };
        let drivers = &options.drivers;
        let stable = contestant::Stable {
            finder,
            drivers,
            shed,
        };
        let found = match campaign.tools.iter().find(|tool| tool.name == name) {
            Some(tool) => stable
                .tool(tool, stable.jdk(tool)?.as_ref())?
                .map(|found| Self {
                    tool: found,
                    symptoms: tool.symptoms.clone(),
                    is_handed_more: tool.given.is_some() || tool.sees_mutants.is_some(),
                }),
            None => None,
        };
        problems.settle()?;
        found.ok_or_else(|| {
            let mend = match nearest(name, campaign.tools.iter().map(|tool| tool.name.as_str())) {
                "" => "add a [[tool]]".into(),
                nearest => format!("the nearest is `{nearest}`"),
            };
            Error::input(file, format!("it has no tool `{}`; {mend}", excerpt(name)))
        })
    }

    /// What tells this tool from a changed one, but for the files below `ours`.
    pub fn facts(&self, ours: &Utf8Path) -> Result<Facts, Error> {
        manifest::driven_facts(&self.tool, &mut Fingerprints::without(&[ours]))
    }
}
