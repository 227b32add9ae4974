//! The binary `contest_clean_metrics`.

fn main() -> std::process::ExitCode {
    tiltyard::exit_status(tiltyard::binaries::contest_clean_metrics::run())
}
