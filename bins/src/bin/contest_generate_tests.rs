//! The binary `contest_generate_tests`.

fn main() -> std::process::ExitCode {
    tiltyard::binaries::contest_generate_tests::main()
}
