//! The binary `contest_generate_tests`.

fn main() -> std::process::ExitCode {
    tiltyard::exit_status(tiltyard::binaries::contest_generate_tests::run())
}
