//! The binary `contest_compute_metrics`.

fn main() -> std::process::ExitCode {
    tiltyard::binaries::contest_compute_metrics::main()
}
