//! `tiltyard audit`, and what every audit prints.

use std::process::ExitCode;

use tiltyard_contest::steps::measure::Audit;

/// Prints the differences and the counts. Any difference makes the exit status 1.
pub(crate) fn print_audit(audit: &Audit, print: fn(String)) -> ExitCode {
    audit
        .disagreements
        .iter()
        .for_each(|difference| print(difference.to_string()));
    let Audit { verdicts, runs, .. } = audit;
    let differ = audit.disagreements.len();
    print(format!(
        "audit: {verdicts} verdicts of {runs} runs judged again, {differ} differ"
    ));
    match differ {
        0 => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
