//! Times `tiltyard report` on made-up campaigns of 1,000 and 10,000 runs, and Chromium on their
//! pages. The folders are made under `TMPDIR`, or kept for the next time in a folder that is named.
#![expect(clippy::print_stdout, reason = "a benchmark's figures are its output")]

#[path = "../tests/score/report/browser.rs"]
mod browser;
#[path = "../tests/score/report/made_up.rs"]
mod made_up;

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use tiltyard::report::Report;

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    report: Report,
}

fn main() -> Result<()> {
    let mut browser = browser::Browser::start()?.context("this needs Chromium")?;
    // Tools, classes and runs: the last shape has the most sources and mutants for its runs.
    for (tools, classes, runs) in [(5, 10, 10), (5, 100, 10), (2, 2500, 1)] {
        let scratch = camino_tempfile::tempdir()?;
        let kept = std::env::args().nth(1).map(camino::Utf8PathBuf::from);
        let dir = kept.as_deref().unwrap_or(scratch.path());
        let dir = camino::absolute_utf8(dir.join(format!("{classes}-classes")))?;
        let page = dir.join("report.html");
        let plan = made_up::Plan {
            tools: &["a", "b", "c", "d", "e"][..tools],
            classes,
            budgets: &[30, 120],
            runs,
            lines: 500,
            text: "in org/example/Subject::method",
        };
        if !page.exists() {
            plan.write(&dir)?;
        }

        let (began, cpu_before) = (Instant::now(), cpu_seconds()?);
        Command::try_parse_from(["report", dir.as_str()])?
            .report
            .run()?;
        let written = began.elapsed();
        let cpu = cpu_seconds()? - cpu_before;
        let began = Instant::now();
        browser.open(&page, 1280)?;
        browser.eval("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))")?;
        let opened = began.elapsed();
        let began = Instant::now();
        browser.eval(
            "byId('slide-lines').dispatchEvent(new Event('input')); document.body.offsetHeight",
        )?;
        ensure!(
            browser.complaints().is_empty(),
            "{:?}",
            browser.complaints()
        );
        println!(
            "{} runs of {tools} tools on {classes} classes: written in {written:.2?} (CPU {cpu:.1} s), {:.1} MB, opens in {opened:.2?}, a slider takes {:.0?}",
            tools * classes * plan.budgets.len() * runs as usize,
            page.metadata()?.len() as f64 / 1e6,
            began.elapsed()
        );
    }
    Ok(())
}

/// What all threads of this process have used so far.
fn cpu_seconds() -> Result<f64> {
    let stat = std::fs::read_to_string("/proc/self/stat")?;
    let ticks = stat.split(' ').skip(13).take(2).map(str::parse::<f64>);
    Ok(ticks.sum::<Result<f64, _>>()? / rustix::param::clock_ticks_per_second() as f64)
}
