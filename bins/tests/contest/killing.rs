//! A campaign that is killed again and again ends like one that never was.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;

use crate::test_dir::{TestDir, wait_until};

const KILLS: usize = 20;
const RUN: &str = "tiltyard run --oversubscribe --jobs 1 --out";
const CAMPAIGN: &str = r#"runs = 8
budgets = [30]
subject = { id = "G", bin = "subject/classes", classes = ["p.Gauge"] }
tool = [{ name = "a", dir = "varies-by-seed" }, { name = "b", dir = "crashes" }]
"#;
/// Generating and measuring are a step each.
const STEPS: usize = 8 * 2 * 2;

/// The inode and content of each file of a finished step.
pub(crate) fn finished(dir: &TestDir, out: &str) -> BTreeMap<Utf8PathBuf, (u64, Vec<u8>)> {
    let out = dir.path(out);
    let mut files = tiltyard_files::plain_files(&out).unwrap();
    // A run's files appear by one rename, so all of it that is not hidden is finished.
    files.retain(|file| file.iter().count() > 2 && !file.iter().any(|name| name.starts_with('.')));
    let content = |file: Utf8PathBuf| {
        let inode = out.join(&file).metadata().unwrap().ino();
        let bytes = fs::read(out.join(&file)).unwrap();
        (file, (inode, bytes))
    };
    files.into_iter().map(content).collect()
}

fn steps(dir: &TestDir) -> usize {
    let markers = [
        "GENERATION_FINISHED.txt",
        "metrics/COMPUTATION_FINISHED.txt",
    ];
    let runs = ["a", "b"]
        .into_iter()
        .flat_map(|tool| (1..=8).map(move |run| format!("killed/results_{tool}_30/G-1_{run}")));
    runs.flat_map(|run| markers.map(|marker| dir.path(&run).join(marker)))
        .filter(|marker| marker.exists())
        .count()
}

#[test]
fn twenty_kills_change_nothing() {
    let dir = TestDir::new();
    dir.add_tool("varies-by-seed");
    dir.add_tool("crashes");
    dir.write("tiltyard.toml", CAMPAIGN);
    let mut random = fastrand::Rng::with_seed(8);
    let mut kept = BTreeMap::new();
    let mut stops = Vec::new();
    for kill in 0..KILLS {
        // A moment is a count of steps and a delay, so that it comes before the end on any machine.
        let step = kill * (STEPS - 6) / KILLS;
        let delay = Duration::from_millis(random.u64(..300));
        let mut command = dir.command(".", &format!("{RUN} killed"));
        let mut harness = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until("the campaign gets that far", || steps(&dir) >= step);
        let start = Instant::now();
        let reached = steps(&dir);
        while start.elapsed() < delay && steps(&dir) < reached + 2 && reached < STEPS {
            std::thread::sleep(Duration::from_millis(1));
        }
        harness.kill().unwrap();
        assert_eq!(
            harness.wait().unwrap().signal(),
            Some(9),
            "kill {kill} came after the end"
        );
        wait_until("every descendant ends", || dir.processes().is_empty());
        let now = finished(&dir, "killed");
        for (file, content) in &kept {
            assert!(now.get(file) == Some(content), "kill {kill} changed {file}");
        }
        kept = now;
        stops.push(steps(&dir));
    }
    stops.dedup();
    assert!(
        stops.len() >= 8,
        "the kills fell in too few places: {stops:?}"
    );

    let leaderboard = |out| dir.run(".", &format!("{RUN} {out}")).stdout;
    assert_eq!(leaderboard("killed"), leaderboard("calm"));
    let now = finished(&dir, "killed");
    assert!(
        kept.iter()
            .all(|(file, content)| now.get(file) == Some(content))
    );
    assert_eq!(
        dir.json("killed/manifest.json"),
        dir.json("calm/manifest.json")
    );

    let rows = |out| {
        let mut rows = dir.rows(&format!("{out}/transcript.csv"));
        for row in &mut rows {
            row.retain(|column, _| !column.ends_with("Time"));
        }
        rows
    };
    let calm = rows("calm");
    assert_eq!(calm.len(), 16);
    assert!(
        calm.iter()
            .any(|row| row["mutantsKilled"] != calm[0]["mutantsKilled"])
    );
    assert_eq!(rows("killed"), calm);

    let tests_and_mutants = |out| {
        let mut files = finished(&dir, out);
        files.retain(|file, _| file.extension() == Some("java") || file.ends_with("mutants.csv"));
        Vec::from_iter(files.into_values().map(|(_, bytes)| bytes))
    };
    assert_eq!(tests_and_mutants("calm").len(), 32);
    assert_eq!(tests_and_mutants("killed"), tests_and_mutants("calm"));
}
