//! The binary `tiltyard`.

fn main() -> std::process::ExitCode {
    tiltyard::binaries::tiltyard::main()
}
