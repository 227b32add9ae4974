//! A large or deeply nested file in the wrong place is refused by name, in little memory.

use std::fs;
use std::process::Command;

use crate::promises::stored::stored;
use crate::test_dir::output_of;

const RUN: &str = "campaign/out/results_second_30/G-1_1";
/// Each file, and a command that reads it from the top folder of its path.
const READERS: [(&str, &str); 17] = [
    ("campaign/t.csv", "contest_score t.csv ."),
    ("campaign/s.csv", "tiltyard snippets summary s.csv"),
    (
        "campaign/b.list",
        "contest_run_benchmark_tool --benchmarks b.list",
    ),
    ("campaign/tiltyard.toml", "tiltyard check"),
    ("campaign/out/manifest.json", "tiltyard status out"),
    ("campaign/out/output/scores.json", "tiltyard report out"),
    ("RUN/generation.json", "contest_combine 30 first second"),
    (
        "RUN/metrics/transcript.csv",
        "contest_transcript_single out",
    ),
    ("RUN/metrics/metrics.json", "contest_transcript_single out"),
    ("RUN/metrics/tests.json", "tiltyard matrix out"),
    ("RUN/metrics/kills.csv", "tiltyard matrix out"),
    ("RUN/metrics/mutants.csv", "tiltyard matrix out"),
    ("pbt/tests/echo.json", "tiltyard pbt run echo"),
    (
        "pbt/workloads/Rust/echo/steps.json",
        "tiltyard pbt run echo",
    ),
    (
        "pbt/workloads/Rust/echo/marauder.toml",
        "tiltyard pbt run echo",
    ),
    ("pbt/etna.toml", "tiltyard pbt run echo"),
    ("pbt/store.jsonl", "tiltyard pbt analyse"),
];

#[test]
fn every_reader_refuses_a_gigabyte_of_jar_and_deep_brackets_within_200_mb() {
    let mut random = fastrand::Rng::with_seed(1);
    let jar = Vec::from_iter(
        b"PK\x03\x04"
            .iter()
            .copied()
            .chain((0..50_000).map(|_| random.u8(..))),
    );
    for (file, line) in READERS {
        let dir = stored();
        let file = file.replace("RUN", RUN);
        for (content, size) in [(jar.clone(), 1 << 30), (vec![b'['; 100_000], 100_000)] {
            dir.write(&file, content);
            let open = fs::File::options().write(true).open(dir.path(&file));
            open.unwrap().set_len(size).unwrap();
            let plain = dir.command(".", line);
            let mut limited = Command::new("sh");
            limited
                .args(["-c", r#"ulimit -d 200000 && exec "$@""#, "sh"])
                .arg(plain.get_program())
                .args(plain.get_args());
            limited.env("RAYON_NUM_THREADS", "2");
            let output = output_of(limited.current_dir(dir.path(file.split('/').next().unwrap())));
            let name = file.rsplit('/').next().unwrap();
            output.assert_refused(&[name]);
            assert!(
                output.stderr.len() < 1000 && !output.stderr.contains("memory"),
                "{file}, {size}: {output:?}"
            );
        }
    }
}
