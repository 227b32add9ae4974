//! The binary `contest_switch_run`.

fn main() -> std::process::ExitCode {
    tiltyard::binaries::contest_switch_run::main()
}
