//! A disk that fills while a suite is measured.

use std::process::Command;

use crate::yard::{Row, Said, Yard, fields, hear, skip};

/// Under a mutant it needs room, and does not say why it fails without.
const HUNGRY: &str = r#"public class Extra { @org.junit.Test public void a() {
    if (p.Gauge.clamp(1) == 1) return;
    try { java.nio.file.Files.write(java.nio.file.Paths.get("big"), new byte[6 << 20]); }
    catch (java.io.IOException full) { org.junit.Assert.fail(); } } }"#;

/// Measures with its temporary folder on a disk of 4 MiB, of which `taken` KiB are in use.
fn measure_on_small_disk(yard: &Yard, taken: u32) -> Said {
    let script = format!(
        "mount -t tmpfs -o size=4m tmpfs \"$TMPDIR\" && head -c {taken}K /dev/zero >\"$TMPDIR/taken\" && \
         exec \"$0\" results_sound_1 --benchmarks ../benchmarks.list"
    );
    let mut shell = Command::new("unshare");
    shell.args([
        "-Urm",
        "sh",
        "-c",
        &script,
        env!("CARGO_BIN_EXE_contest_compute_metrics"),
    ]);
    hear(
        shell
            .current_dir(yard.path("sound"))
            .env("TMPDIR", yard.path("small")),
    )
}

fn row(yard: &Yard) -> Row {
    yard.rows("sound/results_sound_1/G_1/metrics/transcript.csv")
        .remove(0)
}

#[test]
fn a_full_disk_drops_no_file_and_kills_no_mutant_and_the_next_call_measures() {
    let probe = Command::new("unshare").args(["-Urm", "true"]).output();
    if !probe.is_ok_and(|it| it.status.success()) {
        return skip("user namespaces");
    }
    let yard = Yard::new();
    yard.enter("sound");
    yard.run("sound", "contest_generate_tests sound 1 1 1");
    yard.write(
        "sound/results_sound_1/G_1/temp/testcases/Extra.java",
        HUNGRY,
    );
    std::fs::create_dir(yard.path("small")).unwrap();
    let columns = "status uncompilableNumber brokenTests mutantsKilled";
    for (taken, expected, reason) in [
        (4096, "unmeasured ? ? ?", "No space left"),
        (0, "unmeasured 0 0 ?", "is full"),
    ] {
        let said = measure_on_small_disk(&yard, taken);
        assert_eq!(fields(&row(&yard), columns), expected, "{said:?}");
        assert!(
            said.code == Some(1) && said.stderr.contains(reason),
            "{said:?}"
        );
    }
    yard.run("sound", "contest_compute_metrics results_sound_1");
    assert_eq!(fields(&row(&yard), columns), "ok 0 0 2");
}
