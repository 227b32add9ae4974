//! From what a tool did, to what its author should do about it.

use std::io::Read;

use camino::Utf8Path;
use tiltyard_jvm::Measurement;
use tiltyard_results::layout::{TESTS, WRITTEN};
use tiltyard_results::{Ending, Generation};
use walkdir::WalkDir;

use super::conversation_notes::ConversationNotes;

/// How many files or tests are named for one kind of fault.
const MOST_NAMED: usize = 5;
const ONLY_GIVEN_FILES: &str = "reads of the system, its programs, its folder and the subject only";
const MOUNT_IT: &str = "if it may have that, name it in the tool's `mounts`, or with --mount";

/// One departure from what a contest expects.
#[derive(Debug)]
pub struct Finding {
    /// Whether it fails the check. The others are tolerated, or only cost points.
    pub is_fatal: bool,
    /// What should have happened.
    pub expected: String,
    /// What did. It may quote the tool.
    pub found: String,
    /// What to change.
    pub fix: String,
}

fn problem(expected: impl ToString, found: impl ToString, fix: impl ToString) -> Finding {
    Finding {
        is_fatal: true,
        expected: expected.to_string(),
        found: found.to_string(),
        fix: fix.to_string(),
    }
}

fn remark(expected: impl ToString, found: impl ToString, fix: impl ToString) -> Finding {
    Finding {
        is_fatal: false,
        ..problem(expected, found, fix)
    }
}

/// All that a trial shows of a tool.
pub(super) struct Evidence<'a> {
    pub(super) tool: &'a Utf8Path,
    pub(super) run: &'a Utf8Path,
    pub(super) budget: u32,
    pub(super) record: &'a Generation,
    pub(super) notes: &'a ConversationNotes,
    pub(super) errors: &'a str,
    pub(super) measurement: &'a Measurement,
}

impl Evidence<'_> {
    pub(super) fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::from_iter(self.ending());
        self.add_remarks(&mut findings);
        self.classpath(&mut findings);
        self.tests(&mut findings);
        // Tools that work print such things too, so they are offered only as a cause.
        if findings.iter().any(|finding| finding.is_fatal) {
            self.add_sandbox_causes(&mut findings);
            // First, since the others are likely to follow from it.
            findings.splice(..0, self.refusal());
        }
        findings
    }

    fn refusal(&self) -> Option<Finding> {
        let refused = Vec::from_iter(self.record.refused.iter().map(|path| path.as_str()));
        let found = format!("it is not let read {}", refused.join(", "));
        (!refused.is_empty()).then(|| problem(ONLY_GIVEN_FILES, found, MOUNT_IT))
    }

    fn ending(&self) -> Option<Finding> {
        let detail = self.record.detail.clone().unwrap_or_default();
        let due = if self.notes.answers == 0 {
            "`READY` once the subject has been read (step 10)"
        } else {
            "`READY` once the tests are written (step 13)"
        };
        let within = "a run within its limits";
        Some(match self.record.ending {
            Ending::Ok => return None,
            Ending::Unavailable | Ending::Crash if !self.notes.is_protocol => problem(
                "a command that exits with 0",
                detail,
                "mend the failure that its output shows",
            ),
            Ending::Timeout if !self.notes.is_protocol => problem(
                "a command that ends with its budget",
                detail,
                "pass it {budget}, and let it stop by then",
            ),
            Ending::Unavailable => problem("a runtool that starts", detail, self.how_to_start()),
            Ending::Timeout | Ending::Crash => problem(due, detail, self.how_to_answer()),
            Ending::Protocol => problem(
                "`CLASSPATH`, a count K, K paths and `READY`, each on a line of its own",
                detail,
                "print exactly as many paths as you announce, or leave the whole section out",
            ),
            Ending::Memory => problem(
                within,
                detail,
                "use less (for a JVM, lower -Xmx), or raise --memory",
            ),
            Ending::Processes => problem(
                within,
                detail,
                "start fewer at a time, or raise --processes",
            ),
            Ending::Disk => problem(within, detail, "write less, or raise --disk or --files"),
        })
    }

    fn how_to_start(&self) -> String {
        let mut start = Vec::new();
        // If it cannot be read, the last advice below is all that there is.
        let _ = std::fs::File::open(self.tool.join("runtool"))
            .and_then(|file| file.take(256).read_to_end(&mut start));
        let start = String::from_utf8_lossy(&start);
        let first_line = start.split('\n').next().unwrap_or_default();
        match first_line.strip_prefix("#!") {
            Some(line) if line.ends_with('\r') => {
                "its lines end in CRLF; convert them to LF".into()
            }
            Some(line) => format!(
                "install `{}`, or name another interpreter on the #! line",
                line.trim()
            ),
            None => "build it for this machine, or begin it with a line such as #!/bin/sh".into(),
        }
    }

    fn how_to_answer(&self) -> String {
        let notes = self.notes;
        match (notes.unfinished.as_deref(), notes.near_miss.as_deref(), self.record.ending) {
            (Some("READY"), ..) => "end `READY` with a line feed".into(),
            (_, Some("READY"), _) => "one `READY` came too early; read the budget and the class before you answer".into(),
            (_, Some(line), _) => format!("`{line}` is not it: print READY in capitals, alone on its line"),
            _ if self.errors.lines().any(|line| line.trim() == "READY") => {
                "print `READY` on standard output; it came on standard error".into()
            }
            (.., Ending::Crash) if self.errors.trim().is_empty() => {
                "do not exit before you have printed `READY`, once after step 6 and once for each class".into()
            }
            (.., Ending::Crash) => "mend the failure that its standard error shows".into(),
            _ if notes.answers == 0 => "flush standard output after `READY`, and read no more than steps 1 to 6 \
                before it; if the tool is only slow, raise --preparation-limit"
                .into(),
            _ => "flush standard output after `READY`, and stop when the budget ends; \
                if the tool needs longer, raise its budget (--budget with --tool)"
                .into(),
        }
    }

    fn add_remarks(&self, findings: &mut Vec<Finding>) {
        let Generation { ending, detail, .. } = self.record;
        let generation_ms = self.record.generation_ms;
        if self.notes.skipped > 0 {
            findings.push(remark(
                "only the protocol on standard output",
                format!("{} other line(s), which were skipped", self.notes.skipped),
                "log on standard error, where it cannot run into a `READY`",
            ));
        }
        if *ending == Ending::Ok && generation_ms > i64::from(self.budget) * 1000 {
            findings.push(remark(
                format!("an answer within the budget of {} s", self.budget),
                format!("it took {generation_ms} ms"),
                "stop earlier: the score is scaled by the budget over the time taken",
            ));
        }
        if let (Ending::Ok, Some(detail)) = (ending, detail) {
            findings.push(remark(
                "an exit with 0 after the last class",
                detail,
                "exit once M classes are done",
            ));
        }
        if let Some(found) = &self.record.usage_problem {
            findings.push(remark(
                "figures that can be read",
                found,
                "write one JSON object of numbers",
            ));
        }
        for file in &self.record.masked {
            findings.push(remark(
                "no secret in its files",
                format!("{file} held one, which was masked"),
                "leave it out",
            ));
        }
        for file in self.record.left_out.iter().take(MOST_NAMED) {
            findings.push(remark(
                "plain files and folders",
                file,
                "write the file itself; nothing else is kept",
            ));
        }
    }

    fn classpath(&self, findings: &mut Vec<Finding>) {
        if let Some(line) = &self.notes.stray_classpath {
            findings.push(problem(
                "`CLASSPATH` in capitals, alone on its line, before the first `READY`",
                format!("`{line}` was skipped, and so were its entries"),
                "print `CLASSPATH`, the count, the paths, and only then `READY`",
            ));
        }
        for entry in self.record.missing_classpath.iter().take(MOST_NAMED) {
            findings.push(problem(
                "class path entries that exist",
                format!("there is no {entry}"),
                "name a jar or a folder, absolute or relative to the tool's folder",
            ));
        }
        let entries = self.record.extra_classpath.iter();
        let outside = entries.filter(|entry| entry.is_absolute());
        for entry in outside.take(MOST_NAMED) {
            findings.push(remark(
                "class path entries in the tool's folder",
                format!("{entry} lies outside it"),
                "move it in, so that the tool and its results work on another machine",
            ));
        }
    }

    fn tests(&self, findings: &mut Vec<Finding>) {
        let measurement = self.measurement;
        if let Some(reason) = &measurement.unmeasured {
            findings.push(problem(
                "tests that can be measured",
                reason,
                "remove that cause, and check again",
            ));
        }
        let Some(compilation) = &measurement.compilation else {
            return;
        };
        for dropped in compilation.dropped.iter().take(MOST_NAMED) {
            findings.push(problem(
                format!("{} to compile", dropped.file),
                dropped.messages.join("\n"),
                if self.notes.is_protocol {
                    "use only JUnit 4, the subject, and what you name after `CLASSPATH`"
                } else {
                    "use only JUnit 4, the subject, and the tool's `classpath` and `dependencies`"
                },
            ));
        }
        if compilation.tests == 0
            && compilation.dropped.is_empty()
            && self.record.ending == Ending::Ok
        {
            findings.push(self.no_tests());
        }
        let stability = measurement.stability.as_ref();
        let broken = stability.map_or(&[][..], |stability| &stability.broken);
        for test in broken.iter().take(MOST_NAMED) {
            let fix = match test.refused_path() {
                Some(path) => format!("tests are not let read {path}; {MOUNT_IT}"),
                None => "assert only what the class does today, and nothing that varies; a broken test costs points".into(),
            };
            let expected = format!("{} to pass every time", test.test);
            findings.push(Finding {
                is_fatal: broken.len() >= compilation.tests,
                ..problem(expected, &test.reason, fix)
            });
        }
        let coverage = measurement.coverage.as_ref();
        let covers_nothing = coverage.is_some_and(|it| it.covered_lines.is_empty());
        if covers_nothing && compilation.tests > broken.len() && compilation.dropped.is_empty() {
            findings.push(remark(
                "tests that run the class",
                "they cover none of its lines",
                "test the class that step 12 names",
            ));
        }
    }

    fn no_tests(&self) -> Finding {
        let source_below = |dir: &Utf8Path| {
            let entries = WalkDir::new(dir).into_iter().flatten();
            let mut paths = entries.map(walkdir::DirEntry::into_path);
            let source = paths.find(|path| path.extension().is_some_and(|kind| kind == "java"))?;
            let within = source.strip_prefix(self.run).ok()?;
            let as_written = within.strip_prefix(WRITTEN).unwrap_or(within);
            Some(as_written.display().to_string())
        };
        let (expected, when) = match (self.notes.is_protocol, &self.record.executed_by) {
            (_, Some(_)) => {
                return problem(
                    "tests to execute",
                    "none is listed",
                    "write them into {out}, and let `list` print their names",
                );
            }
            (true, None) => (
                "JUnit 4 tests in temp/testcases/ at the last `READY`",
                "write and close the source files before you print `READY`",
            ),
            (false, None) => (
                "JUnit 4 tests in temp/testcases/",
                "write the source files into {out}",
            ),
        };
        match (source_below(&self.run.join(TESTS)), source_below(self.run)) {
            (Some(source), _) => problem(
                expected,
                format!("{source} declares no test"),
                "write public classes with public methods marked @org.junit.Test",
            ),
            (None, Some(source)) => problem(
                expected,
                format!("there is none, but it wrote {source}"),
                "write the tests into temp/testcases/, below the working directory",
            ),
            (None, None) => problem(expected, "there is no .java file", when),
        }
    }

    fn add_sandbox_causes(&self, findings: &mut Vec<Finding>) {
        let offline = [
            "Network is unreachable",
            "UnknownHost",
            "name resolution",
            "Could not resolve",
            "Connection refused",
        ];
        for (signs, expected, fix) in [
            (
                &["Read-only file system", "Permission denied"][..],
                "writes in its own folder and in $TMPDIR only",
                "write below the working directory",
            ),
            (
                &offline[..],
                "no use of the network",
                "put what it fetches in its folder, or grant it --network",
            ),
        ] {
            let shows_sign = |line: &&str| signs.iter().any(|sign| line.contains(sign));
            let line = self.errors.lines().find(shows_sign);
            findings.extend(line.map(|line| remark(expected, format!("{line:.300}"), fix)));
        }
    }
}
