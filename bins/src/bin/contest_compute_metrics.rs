//! The binary `contest_compute_metrics`.

fn main() -> std::process::ExitCode {
    tiltyard::exit_status(tiltyard::binaries::contest_compute_metrics::run())
}
