//! The binary `contest_clean_metrics`.

fn main() -> std::process::ExitCode {
    tiltyard::binaries::contest_clean_metrics::main()
}
