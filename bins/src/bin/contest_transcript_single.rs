//! The binary `contest_transcript_single`.

fn main() -> std::process::ExitCode {
    tiltyard::exit_status(tiltyard::binaries::contest_transcript_single::run())
}
