//! The binary `contest_archive_results`.

fn main() -> std::process::ExitCode {
    tiltyard::binaries::contest_archive_results::main()
}
