//! Makes and measures one run, as JUGE's `contest_run_benchmark_tool.sh` does.

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::{Parser, value_parser};
use tiltyard_contest::steps::single::{SingleRun, usual_folder};
use tiltyard_driver::Settings;
use tiltyard_jdk::Jdk;

use crate::console::{say, with_progress};
use crate::exit;
use crate::flags::{BenchmarkFlags, ConsentFlag, MeasureFlags};
use crate::tool_flags::ToolFlags;

/// Makes and measures one run of the runtool in this folder; without arguments, lists the benchmarks
#[derive(Parser)]
#[command(name = "contest_run_benchmark_tool", version)]
#[command(after_help = "Example: contest_run_benchmark_tool evosuite GSON-1 . 1 60")]
pub(super) struct Arguments {
    /// The tool's name in the results
    #[arg(requires_all = ["benchmark", "dir", "run", "budget"])]
    tool: Option<String>,

    /// The benchmark's id
    benchmark: Option<String>,

    /// The tool's folder, as in JUGE; or a new folder for the run, if the tool's is the current one
    dir: Option<Utf8PathBuf>,

    /// The run's number
    run: Option<u32>,

    /// Seconds for the class
    #[arg(value_parser = value_parser!(u32).range(1..))]
    budget: Option<u32>,

    /// Do not measure
    #[arg(long, requires = "tool")]
    only_generate_tests: bool,

    /// Do not generate, but measure the tests in this folder
    #[arg(
        long,
        value_name = "TESTS",
        requires = "tool",
        conflicts_with = "only_generate_tests"
    )]
    only_compute_metrics: Option<Utf8PathBuf>,

    /// Share cores with other runs when none is free, although that makes the times unfair
    #[arg(long)]
    oversubscribe: bool,

    #[command(flatten)]
    benchmarks: BenchmarkFlags,

    #[command(flatten)]
    measure: MeasureFlags,

    #[command(flatten)]
    tool_flags: ToolFlags,

    #[command(flatten)]
    consent: ConsentFlag,
}

/// Runs with the process's arguments.
pub fn run() -> anyhow::Result<ExitCode> {
    let given = Arguments::parse();
    exit::catch_signals()?;
    given.consent.apply();
    let benchmarks = given.benchmarks.read()?;
    let Arguments {
        tool: Some(tool),
        benchmark: Some(id),
        dir: Some(dir),
        run: Some(number),
        budget: Some(budget),
        ..
    } = given
    else {
        for benchmark in &benchmarks.all {
            say(format_args!("{}\t{}", benchmark.id, benchmark.class));
        }
        return Ok(ExitCode::SUCCESS);
    };
    let is_tools_folder = dir.join("runtool").exists();
    let tool_dir = if is_tools_folder {
        dir.clone()
    } else {
        ".".into()
    };
    let dir = match is_tools_folder {
        true => usual_folder(
            &tool,
            &id,
            number,
            budget,
            given.only_compute_metrics.as_deref(),
        ),
        false => dir,
    };
    let single = SingleRun::new(&tool, &benchmarks, &id, &dir, number, budget)?;
    let options = given.measure.options()?;
    let jdk = Jdk::or_default(options.jdk.as_ref())?;
    if let Some(tests) = &given.only_compute_metrics {
        single.import_tests(tests, &tool_dir, &jdk)?;
    } else {
        let settings = given.tool_flags.settings(Settings::PREPARATION_SECONDS);
        let made = with_progress(|progress| {
            single.generate(&tool_dir, &settings, given.oversubscribe, &jdk, progress)
        })?;
        if given.only_generate_tests {
            let state = if made { "generated" } else { "finished before" };
            say(format_args!("{dir}: {state}"));
            return Ok(ExitCode::SUCCESS);
        }
    }
    let summary = with_progress(|progress| single.measure(&options, progress))?;
    Ok(exit::print_summary("measured", &dir, &summary))
}
