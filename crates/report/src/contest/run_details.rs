//! One run as the page lists it.

use camino::Utf8Path;
use serde::Serialize;
use serde_json::json;
use tiltyard_results::Ending;

use super::grid::GridRun;
use crate::records::RunRecords;
use crate::wording::{grouped, json_as_text};

/// How many files or tests one list of a run shows.
const LISTED: usize = 20;
/// How many characters of one message are shown.
const LONGEST: usize = 600;

#[derive(Serialize)]
pub(super) struct RunDetails<'a> {
    number: u32,
    score: Option<f64>,
    ending: Option<&'a str>,
    /// Each a part and its whole: lines, branches, mutants, broken tests, uncompilable classes.
    counts: [[Option<i64>; 2]; 5],
    generation_ms: Option<i64>,
    facts: Vec<String>,
    lists: Vec<MessageList>,
}

/// Files or tests, each as its name and a message. `more` counts those that are not shown.
#[derive(Serialize)]
struct MessageList {
    title: &'static str,
    items: Vec<[String; 2]>,
    more: usize,
}

impl<'a> RunDetails<'a> {
    pub(super) fn of(run: &GridRun<'a>, folder: &RunRecords, root: &Utf8Path) -> Self {
        let row = run.row;
        let mut facts = Vec::new();
        let dir = run.dir.map(|dir| dir.strip_prefix(root).unwrap_or(dir));
        facts.extend(dir.filter(|dir| *dir != "").map(ToString::to_string));
        facts.extend(row.node.as_ref().map(|node| format!("on {node}")));
        let mut details = Self {
            number: row.run,
            score: run.score,
            ending: row.ending.as_deref(),
            counts: [
                [row.lines_covered, row.lines_total],
                [row.conditions_covered, row.conditions_total],
                [row.mutants_killed, row.mutants_total],
                [row.broken_tests, row.testcase_number],
                [row.uncompilable_number, row.total_test_classes],
            ],
            generation_ms: row.generation_time,
            facts,
            lists: Vec::new(),
        };
        details.add_generation(folder);
        details.add_metrics(folder);
        details
    }

    fn add_generation(&mut self, folder: &RunRecords) {
        let Some(run) = &folder.generation else {
            return;
        };
        self.facts.push(format!("seed {}", run.seed));
        for (name, amount) in run.usage.iter().take(LISTED) {
            let amount = amount.as_f64().map(grouped);
            self.facts.extend(amount.map(|it| format!("{name} {it}")));
        }
        for (name, value) in json!(run.given).as_object().into_iter().flatten() {
            let fact = format!("given {name} {}", json_as_text(value));
            self.facts.push(shortened(&fact));
        }
        for (name, count) in &folder.additions {
            self.facts.push(format!("{} {count}", name.to_lowercase()));
        }
        let departures = run.departures.iter().map(|text| ("", text));
        self.list("How it departs from its usual settings", departures);
        let problem = run.usage_problem.iter().map(|problem| ("", problem));
        self.list("Why its own figures are left out", problem);
        if run.ending != Ending::Ok {
            self.list("How it ended", run.detail.iter().map(|detail| ("", detail)));
        } else {
            self.facts.extend(run.detail.as_deref().map(shortened));
        }
        self.lists
            .extend(folder.errors.clone().map(|errors| MessageList {
                title: "The end of the tool's standard error",
                items: vec![[String::new(), errors]],
                more: 0,
            }));
    }

    fn add_metrics(&mut self, folder: &RunRecords) {
        let Some(metrics) = &folder.metrics else {
            return;
        };
        let reason = metrics.reason.iter().map(|reason| ("", reason));
        self.list("Why it is not measured", reason);
        let dropped = metrics.compilation.iter().flat_map(|stage| &stage.dropped);
        let dropped = dropped.map(|file| (&*file.file, file.messages.join("\n")));
        self.list("Files that do not compile", dropped);
        let broken = metrics.stability.iter().flat_map(|stage| &stage.broken);
        let broken = broken.map(|one| (&*one.test, &one.reason));
        self.list("Flaky or broken tests", broken);
        let faults = metrics.faults.iter().flatten();
        let faults = faults.map(|one| (&*one.test, &one.reason));
        self.list("Tests that find the real fault", faults);
        let incompatible = metrics.incompatible.iter();
        let incompatible = incompatible.map(|one| (&*one.test, &one.reason));
        self.list(
            "Tests that use something the other version lacks",
            incompatible,
        );
    }

    fn list<'b>(
        &mut self,
        title: &'static str,
        mut all: impl Iterator<Item = (&'b str, impl AsRef<str>)>,
    ) {
        let shown = all.by_ref().take(LISTED);
        let items: Vec<_> = shown
            .map(|(name, text)| [name, text.as_ref()].map(shortened))
            .collect();
        if !items.is_empty() {
            let more = all.count();
            self.lists.push(MessageList { title, items, more });
        }
    }
}

pub(super) fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
