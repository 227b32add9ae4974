//! The binary `contest_archive_results`.

fn main() -> std::process::ExitCode {
    tiltyard::exit_status(tiltyard::binaries::contest_archive_results::run())
}
