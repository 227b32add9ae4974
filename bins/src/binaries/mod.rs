//! Each binary's arguments and `main`, in one place so that completions and man pages see them all.

pub mod contest_archive_results;
pub mod contest_clean_metrics;
pub mod contest_combine;
pub mod contest_compute_metrics;
pub mod contest_generate_tests;
pub mod contest_run_benchmark_tool;
pub mod contest_score;
pub mod contest_switch_run;
pub mod contest_transcript_single;
pub mod tiltyard;

use clap::CommandFactory;
use clap::parser::ValueSource;

/// The process's arguments, and whether the user gave `output` and did not leave it at its default.
fn parse_with_output<T: clap::Parser>() -> (T, bool) {
    let given = T::command().get_matches();
    let arguments = T::from_arg_matches(&given).unwrap_or_else(|error| error.exit());
    (
        arguments,
        given.value_source("output") != Some(ValueSource::DefaultValue),
    )
}

/// Every binary's command line.
pub fn all() -> Vec<clap::Command> {
    vec![
        tiltyard::Command::command(),
        contest_archive_results::Arguments::command(),
        contest_clean_metrics::Arguments::command(),
        contest_combine::Arguments::command(),
        contest_compute_metrics::Arguments::command(),
        contest_generate_tests::Arguments::command(),
        contest_run_benchmark_tool::Arguments::command(),
        contest_score::Arguments::command(),
        contest_switch_run::Arguments::command(),
        contest_transcript_single::Arguments::command(),
    ]
}
