//! The binary `contest_score`.

fn main() -> std::process::ExitCode {
    tiltyard::binaries::contest_score::main()
}
