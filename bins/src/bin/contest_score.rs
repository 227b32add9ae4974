//! The binary `contest_score`.

fn main() -> std::process::ExitCode {
    tiltyard::exit_status(tiltyard::binaries::contest_score::run())
}
