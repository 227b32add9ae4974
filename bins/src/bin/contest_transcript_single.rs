//! The binary `contest_transcript_single`.

fn main() -> std::process::ExitCode {
    tiltyard::binaries::contest_transcript_single::main()
}
