//! Results folders of a campaign that never ran, in which later tools tend to do better.

use std::fs;

use anyhow::Result;
use camino::Utf8Path;
use serde_json::json;
use tiltyard_results::Generation;
use tiltyard_results::metrics::{MutantRow, Verdict, write_mutants, write_transcript};
use tiltyard_scoring::{Row, Status};

/// The size of a made-up campaign.
pub(crate) struct MadeUpCampaign<'a> {
    pub(crate) tools: &'a [&'a str],
    pub(crate) classes: usize,
    pub(crate) budgets: &'a [u32],
    pub(crate) runs: u32,
    /// Of each class. Every other line has code, and a third of the lines have a mutant.
    pub(crate) lines: usize,
    /// Stands in sources, in descriptions of mutants and in messages.
    pub(crate) text: &'a str,
}

impl MadeUpCampaign<'_> {
    pub(crate) fn write(&self, dir: &Utf8Path) -> Result<()> {
        let random = &mut fastrand::Rng::with_seed(1);
        let src = dir.join("src");
        fs::create_dir_all(src.join("p"))?;
        for class in 1..=self.classes {
            let line = |number| match number % 2 {
                0 => format!(
                    "    int {} = {}({});\n",
                    word(random),
                    word(random),
                    random.u16(..)
                ),
                _ => format!("    // {} {} {}\n", word(random), word(random), self.text),
            };
            let source: String = (1..=self.lines).map(line).collect();
            fs::write(src.join(format!("p/Subject{class}.java")), source)?;
            let ease = 0.2 + 0.5 * random.f64();
            for (tool, name) in self.tools.iter().enumerate() {
                for (step, &budget) in self.budgets.iter().enumerate() {
                    for run in 1..=self.runs {
                        let mut row =
                            Row::new(name, format!("P{}-{class}", class % 3), run, budget);
                        row.class = Some(format!("p.Subject{class}").into());
                        let skill = (tool + step) as f64 / self.tools.len() as f64;
                        self.write_run(dir, row, ease + 0.25 * skill, random)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn write_run(
        &self,
        top: &Utf8Path,
        mut row: Row,
        skill: f64,
        random: &mut fastrand::Rng,
    ) -> Result<()> {
        let tool = &row.tool;
        let budget = row.time_budget;
        let dir = top.join(format!(
            "results_{tool}_{budget}/{}_{}",
            row.benchmark, row.run
        ));
        fs::create_dir_all(dir.join("metrics"))?;
        let reach = skill + 0.4 * (random.f64() - 0.5);
        let mut reached =
            |line: usize| (line * 37 % 100) as f64 / 100.0 + 0.1 * random.f64() < reach;
        let (covered, missed): (Vec<_>, Vec<_>) =
            (2..=self.lines).step_by(2).partition(|&line| reached(line));

        let total = self.lines / 3;
        let mut mutants = Vec::new();
        let mut visited = 0;
        let mut killed = 0;
        for id in 1..=total {
            let line = 2 * (id * 3 / 2);
            let visit = covered.binary_search(&line).is_ok();
            let kill = visit && id % 7 != 0 && random.f64() < reach;
            visited += usize::from(visit);
            killed += usize::from(kill);
            mutants.push(MutantRow {
                id,
                method: format!("method{}", id / 6),
                line: line as u32,
                operator: "NegateConditionalsMutator".into(),
                description: format!("negated conditional {}", self.text),
                verdict: Some(match (visit, kill) {
                    (_, true) => Verdict::Killed,
                    (true, _) => Verdict::Survived,
                    _ => Verdict::Uncovered,
                }),
                killed_by: if kill { "p.Subject_ESTest#test12" } else { "" }.into(),
            });
        }
        write_mutants(&dir.join("metrics"), mutants.into_iter())?;

        let broken = random.usize(..6).saturating_sub(3);
        let crashed = random.u8(..12) == 0;
        let ending = if crashed { "crash" } else { "ok" };
        let percent = |part: usize, whole: usize| Some(100.0 * part as f64 / whole as f64);
        row.lines_total = Some(self.lines as i64 / 2);
        row.lines_covered = Some(covered.len() as i64);
        row.lines_coverage_ratio = percent(covered.len(), self.lines / 2);
        row.conditions_total = Some(total as i64 + 4);
        row.conditions_covered = Some(visited as i64);
        row.conditions_coverage_ratio = percent(visited, total + 4);
        row.mutants_total = Some(total as i64);
        row.mutants_killed = Some(killed as i64);
        row.mutants_kill_ratio = percent(killed, total);
        row.testcase_number = Some(random.i64(5..60));
        row.broken_tests = Some(broken as i64);
        row.total_test_classes = Some(3);
        row.uncompilable_number = Some(crashed.into());
        row.generation_time = Some(random.i64(800..1100) * i64::from(budget));
        row.fail_tests = Some((random.u8(..9) == 0).into());
        row.status = Some(Status::Ok);
        row.ending = Some(ending.into());
        row.node = Some("node1".into());
        write_transcript(&dir.join("metrics"), &row)?;

        let mut generation = json!(Generation::new("p.Subject"));
        generation["ending"] = json!(ending);
        generation["detail"] = json!(crashed.then_some(self.text));
        generation["seed"] = json!(random.u32(..));
        generation["cpu_ms"] = json!(row.generation_time);
        generation["peak_memory_bytes"] = json!(random.u32(1 << 27..1 << 30));
        generation["src"] = json!(top.join("src"));
        if **tool == *self.tools[0] {
            let added = json!({"format": 1, "from": "t", "given": {}, "added": {"lines": [2, 4]}, "lost": {"lines": []}});
            fs::write(dir.join("metrics/added.json"), added.to_string())?;
            generation["usage"] = json!({"tokens": 1500, "dollars": 0.0125});
            generation["sees_mutants"] = true.into();
            generation["given"] = json!({"from": self.tools.last(), "files": 1, "kept": 1});
        }
        let failure =
            |test| json!({"test": format!("p.Subject_ESTest#test{test}"), "reason": self.text});
        let dropped = crashed.then(|| json!({"file": "p/Other.java", "messages": [self.text]}));
        let metrics = json!({
            "format": 1, "status": "ok", "stage_ms": {},
            "compilation": {"tests": 5, "test_classes": 3, "uncompilable": 0, "dropped": Vec::from_iter(dropped)},
            "stability": {"broken": Vec::from_iter((0..broken).map(failure)), "execution_ms": 900},
            "coverage": {
                "lines_total": self.lines / 2, "covered_lines": covered, "missed_lines": missed,
                "branches_total": total + 4, "branches_covered": visited, "instructions_covered": 5 * visited,
            },
            "settings": tiltyard_jvm::Settings::default(), "versions": {"pitest": "1.30.2"},
        });
        fs::write(dir.join("generation.json"), format!("{generation:#}"))?;
        fs::write(dir.join("metrics/metrics.json"), format!("{metrics:#}"))?;
        fs::write(dir.join("log_detailed.txt"), self.text)?;
        Ok(())
    }
}

/// Harder to compress than the names in real code.
fn word(random: &mut fastrand::Rng) -> String {
    (0..random.usize(4..12))
        .map(|_| random.lowercase())
        .collect()
}
