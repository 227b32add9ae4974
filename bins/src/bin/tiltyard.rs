//! The binary `tiltyard`.

fn main() -> std::process::ExitCode {
    tiltyard::exit_status(tiltyard::binaries::tiltyard::run())
}
