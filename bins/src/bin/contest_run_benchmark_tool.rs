//! The binary `contest_run_benchmark_tool`.

fn main() -> std::process::ExitCode {
    tiltyard::exit_status(tiltyard::binaries::contest_run_benchmark_tool::run())
}
