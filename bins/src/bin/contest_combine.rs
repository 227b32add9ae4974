//! The binary `contest_combine`.

fn main() -> std::process::ExitCode {
    tiltyard::binaries::contest_combine::main()
}
