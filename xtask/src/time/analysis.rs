//! Times scoring and reporting on synthetic results.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;

use super::browser::Browser;
use super::made_up;
use crate::binaries::{command, time};
use crate::synthetic::BUDGETS;

const TOOLS: usize = 5;
const RUNS: usize = 10;
const HEADER: &str = "tool,benchmark,class,run,timeBudget,preparationTime,generationTime,executionTime,\
    testcaseNumber,brokenTests,totalTestClasses,uncompilableNumber,failTests,\
    linesTotal,linesCovered,linesCoverageRatio,conditionsTotal,conditionsCovered,conditionsCoverageRatio,\
    mutantsTotal,mutantsKilled,mutantsKillRatio,mutantsCovered,mutantsCoverageRatio,mutantsAlive";

pub(super) fn score(dir: &Utf8Path) -> Result<()> {
    println!(
        "{TOOLS} tools, {RUNS} runs, budgets {BUDGETS:?}, rows shuffled; the median of 3 calls"
    );
    for rows in [10_000, 1_000_000] {
        write_transcript(&dir.join("transcript.csv"), rows)?;
        let calls = (0..3).map(|_| time(&mut command(dir, "contest_score transcript.csv out")?));
        let mut calls = calls.collect::<Result<Vec<_>>>()?;
        calls.sort_by_key(|call| call.wall);
        let median = &calls[calls.len() / 2];
        println!(
            "{rows} rows: {:.2?} (CPU {:.2?}), {} MiB",
            median.wall, median.cpu, median.peak_mib
        );
    }
    Ok(())
}

/// The rows are shuffled, because sorted rows would flatter the processor's caches.
fn write_transcript(file: &Utf8Path, rows: usize) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut order = Vec::from_iter(0..rows);
    random.shuffle(&mut order);
    let mut out = BufWriter::new(File::create(file)?);
    writeln!(out, "{HEADER}")?;
    for number in order {
        let tool = number % TOOLS;
        let run = 1 + number / TOOLS % RUNS;
        let budget = BUDGETS[number / TOOLS / RUNS % BUDGETS.len()];
        let class = number / TOOLS / RUNS / BUDGETS.len();
        write!(
            out,
            "tool{tool},P-{class},org.example.C{class},{run},{budget},0,"
        )?;
        let generation_ms = random.u32(..1200 * budget);
        write!(
            out,
            "{generation_ms},900,{},{},1,0,0",
            random.u8(2..62),
            random.u8(..2)
        )?;
        let total = 50 + class % 400;
        for _ in ["lines", "conditions", "mutants"] {
            let reached = total * (3 * tool + random.usize(1..=80)) / 100;
            write!(
                out,
                ",{total},{reached},{}",
                100.0 * reached as f64 / total as f64
            )?;
        }
        writeln!(out, ",?,?,?")?;
    }
    Ok(out.flush()?)
}

pub(super) fn report(dir: &Utf8Path) -> Result<()> {
    let mut browser = Browser::start()?.context("this needs Chromium")?;
    // The last shape has the most sources and mutants for its number of runs.
    for (tools, classes, runs) in [(5, 10, 10), (5, 100, 10), (2, 2500, 1)] {
        let dir = dir.join(format!("{classes}-classes"));
        let results = made_up::MadeUpCampaign {
            tools: &["a", "b", "c", "d", "e"][..tools],
            classes,
            budgets: &BUDGETS,
            runs,
            lines: 500,
            text: "in org/example/Subject::method",
        };
        results.write(&dir)?;
        let written = time(&mut command(&dir, "tiltyard report .")?)?;

        let page = dir.join("report.html");
        let start = Instant::now();
        browser.open(&page, 1280)?;
        browser.eval("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))")?;
        let opened = start.elapsed();
        browser.eval(
            "byId('slide-lines').dispatchEvent(new Event('input')); document.body.offsetHeight",
        )?;
        let slider = start.elapsed() - opened;
        let errors_and_requests = browser.errors_and_requests();
        ensure!(errors_and_requests.is_empty(), "{errors_and_requests:?}");
        println!(
            "{} runs of {tools} tools on {classes} classes: written in {:.2?} (CPU {:.1?}), {:.1} MB, opens in {opened:.2?}, a slider takes {slider:.0?}",
            tools * classes * BUDGETS.len() * runs as usize,
            written.wall,
            written.cpu,
            page.metadata()?.len() as f64 / 1e6,
        );
    }
    Ok(())
}
