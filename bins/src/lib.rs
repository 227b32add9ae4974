//! What Tiltyard's binaries share: flags, the terminal and exit statuses. Not a stable interface.

pub mod binaries;
pub mod campaign;
pub mod check;
pub mod console;
pub mod doctor;
pub mod flags;
pub mod init;
pub mod matrix;
pub mod pbt;
pub mod report;
pub mod score;
pub mod scripts;
pub mod shell;
pub mod slurm;
pub mod snippets;
pub mod status;
pub mod terms;

use std::process::ExitCode;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tiltyard_contest::Summary;

/// What shells give a process that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

/// Turns a command's result into its exit status, printing the error if it is one.
pub fn exit(result: anyhow::Result<ExitCode>) -> ExitCode {
    let result = result.and_then(|status| console::all_was_said().map(|()| status));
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
pub fn catch_signals() -> std::io::Result<()> {
    let ignored = std::fs::read_to_string("/proc/self/status")
        .ok()
        .and_then(|status| {
            let mask = status
                .lines()
                .find_map(|line| line.strip_prefix("SigIgn:"))?;
            u64::from_str_radix(mask.trim(), 16).ok()
        });
    // Under `nohup`, a closed terminal must not end a contest.
    let under_nohup = ignored.unwrap_or(0) & (1 << (SIGHUP - 1)) != 0;
    let flag = tiltyard_supervisor::interrupt_flag;
    signal_hook::flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), flag())?;
    for signal in [SIGINT, SIGTERM]
        .into_iter()
        .chain((!under_nohup).then_some(SIGHUP))
    {
        signal_hook::flag::register(signal, flag())?;
    }
    Ok(())
}

/// Prints what a step did to the runs in `results`. Any that it could not measure make it a failure.
pub fn conclude(verb: &str, results: &camino::Utf8Path, summary: &Summary) -> ExitCode {
    let Summary {
        finished, skipped, ..
    } = summary;
    console::say(format_args!(
        "{results}: {finished} {verb}, {skipped} finished before"
    ));
    report_unmeasured(summary).unwrap_or(ExitCode::SUCCESS)
}

/// Says so, and gives the exit status, if any run could not be measured.
fn report_unmeasured(Summary { unmeasured, .. }: &Summary) -> Option<ExitCode> {
    (*unmeasured > 0).then(|| {
        console::note(format_args!(
            "error: {unmeasured} run(s) could not be measured; the same command tries them again"
        ));
        ExitCode::FAILURE
    })
}
