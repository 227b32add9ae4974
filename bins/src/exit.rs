//! How a binary ends: signals, errors and exit statuses.

use std::process::ExitCode;

use camino::Utf8Path;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tiltyard_results::Summary;

use crate::console;

/// What shells give a process that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

/// Turns a command's result into its exit status, printing the error if it is one.
pub fn exit_status(result: anyhow::Result<ExitCode>) -> ExitCode {
    let result = result.and_then(|status| console::check_output_written().map(|()| status));
    result.unwrap_or_else(|error| {
        console::note(format_args!("error: {error:#}"));
        if tiltyard_supervisor::interrupted() {
            INTERRUPTED.into()
        } else {
            ExitCode::FAILURE
        }
    })
}

/// Makes a signal stop the work and tidy up, and a second Ctrl-C end the process at once.
pub(crate) fn catch_signals() -> std::io::Result<()> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    // Under `nohup`, a closed terminal must not end a contest.
    let under_nohup = ignored.unwrap_or(0) & (1 << (SIGHUP - 1)) != 0;
    let flag = tiltyard_supervisor::interrupt_flag;
    signal_hook::flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), flag())?;
    signal_hook::flag::register(SIGINT, flag())?;
    signal_hook::flag::register(SIGTERM, flag())?;
    if !under_nohup {
        signal_hook::flag::register(SIGHUP, flag())?;
    }
    Ok(())
}

/// Prints what a step did to the runs in `results`. Any that it could not measure make it a failure.
pub(crate) fn print_summary(verb: &str, results: &Utf8Path, summary: &Summary) -> ExitCode {
    let Summary {
        finished, skipped, ..
    } = summary;
    console::say(format_args!(
        "{results}: {finished} {verb}, {skipped} finished before"
    ));
    report_unmeasured(summary).unwrap_or(ExitCode::SUCCESS)
}

/// Says so, and gives the exit status, if any run could not be measured.
pub(crate) fn report_unmeasured(Summary { unmeasured, .. }: &Summary) -> Option<ExitCode> {
    (*unmeasured > 0).then(|| {
        console::note(format_args!(
            "error: {unmeasured} run(s) could not be measured; the same command tries them again"
        ));
        ExitCode::FAILURE
    })
}
