//! The binary `contest_combine`.

fn main() -> std::process::ExitCode {
    tiltyard::exit_status(tiltyard::binaries::contest_combine::run())
}
