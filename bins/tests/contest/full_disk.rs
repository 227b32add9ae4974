//! A disk that fills while a suite is measured.

use std::process::Command;

use crate::test_dir::{Output, TestDir, output_of, skip};

const TRANSCRIPT: &str = "good/results_good_1/G_1/metrics/transcript.csv";
/// With a mutant this test writes 6 MiB, and if that fails it hides the reason.
const WRITES_MUCH: &str = r#"public class Extra { @org.junit.Test public void a() {
    if (p.Gauge.clamp(1) == 1) return;
    try { java.nio.file.Files.write(java.nio.file.Paths.get("big"), new byte[6 << 20]); }
    catch (java.io.IOException full) { org.junit.Assert.fail(); } } }"#;

/// Measures with its temporary folder on a disk of 4 MiB, of which `taken` KiB are in use.
fn measure_on_small_disk(dir: &TestDir, taken: u32) -> Output {
    let script = format!(
        "mount -t tmpfs -o size=4m tmpfs \"$TMPDIR\" && head -c {taken}K /dev/zero >\"$TMPDIR/taken\" && \
         exec \"$0\" results_good_1 --benchmarks ../benchmarks.list"
    );
    let mut unshare = dir.shell("good", r#"exec unshare -Urm sh -c "$0" "$1""#);
    unshare.args([&script, env!("CARGO_BIN_EXE_contest_compute_metrics")]);
    output_of(unshare.env("TMPDIR", dir.path("small")))
}

#[test]
fn a_full_disk_drops_no_file_and_kills_no_mutant_and_the_next_call_measures() {
    let probe = Command::new("unshare").args(["-Urm", "true"]).output();
    if !probe.is_ok_and(|it| it.status.success()) {
        return skip("user namespaces");
    }
    let dir = TestDir::new();
    dir.add_tool("good");
    dir.run("good", "contest_generate_tests good 1 1 1");
    dir.write(
        "good/results_good_1/G_1/temp/testcases/Extra.java",
        WRITES_MUCH,
    );
    std::fs::create_dir(dir.path("small")).unwrap();
    let columns = "status uncompilableNumber brokenTests mutantsKilled";
    for (taken, expected, reason) in [
        (4096, "unmeasured ? ? ?", "No space left"),
        (0, "unmeasured 0 0 ?", "is full"),
    ] {
        let output = measure_on_small_disk(&dir, taken);
        assert_eq!(dir.table(TRANSCRIPT, columns), [expected], "{output:?}");
        output.assert_refused(&[reason]);
    }
    dir.run("good", "contest_compute_metrics results_good_1");
    assert_eq!(dir.table(TRANSCRIPT, columns), ["ok 0 0 2"]);
}
