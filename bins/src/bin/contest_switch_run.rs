//! The binary `contest_switch_run`.

fn main() -> std::process::ExitCode {
    tiltyard::exit_status(tiltyard::binaries::contest_switch_run::run())
}
