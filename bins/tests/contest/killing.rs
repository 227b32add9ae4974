//! A campaign that is killed again and again ends like one that never was.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;

use crate::yard::{Yard, wait_until};

const KILLS: usize = 20;
const RUN: &str = "tiltyard run --oversubscribe --jobs 1 --out";
const CAMPAIGN: &str = r#"runs = 8
budgets = [30]
subject = { id = "G", bin = "subject/classes", classes = ["p.Gauge"] }
tool = [{ name = "a", dir = "varies" }, { name = "b", dir = "crashes" }]
"#;
/// Generating and measuring are a step each.
const STEPS: usize = 8 * 2 * 2;

/// The files of finished steps, each with its inode and content.
pub(crate) fn finished(yard: &Yard, out: &str) -> BTreeMap<Utf8PathBuf, (u64, Vec<u8>)> {
    let tree = walkdir::WalkDir::new(yard.path(out)).into_iter();
    let visible =
        tree.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    // A run's files appear by one rename, so all that can be seen of it is finished.
    let files = visible
        .flatten()
        .filter(|entry| entry.depth() > 2 && entry.file_type().is_file());
    files
        .map(|entry| {
            let content = (
                entry.metadata().unwrap().ino(),
                fs::read(entry.path()).unwrap(),
            );
            (entry.into_path().try_into().unwrap(), content)
        })
        .collect()
}

fn steps(yard: &Yard) -> usize {
    let markers = [
        "GENERATION_FINISHED.txt",
        "metrics/COMPUTATION_FINISHED.txt",
    ];
    let runs = ["a", "b"]
        .into_iter()
        .flat_map(|tool| (1..=8).map(move |run| format!("killed/results_{tool}_30/G-1_{run}")));
    runs.flat_map(|run| markers.map(|marker| yard.path(&run).join(marker)))
        .filter(|marker| marker.exists())
        .count()
}

#[test]
fn twenty_kills_change_nothing() {
    let yard = Yard::new();
    yard.enter("varies");
    yard.enter("crashes");
    yard.write("tiltyard.toml", CAMPAIGN);
    let mut random = fastrand::Rng::with_seed(8);
    let (mut kept, mut stops) = (BTreeMap::new(), Vec::new());
    for kill in 0..KILLS {
        // A moment is a count of steps and a delay, so that it falls inside on any machine.
        let step = kill * (STEPS - 6) / KILLS;
        let delay = Duration::from_millis(random.u64(..300));
        let mut command = yard.command(".", &format!("{RUN} killed"));
        let mut harness = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until("the campaign gets that far", || steps(&yard) >= step);
        let (start, reached) = (Instant::now(), steps(&yard));
        while start.elapsed() < delay && steps(&yard) < reached + 2 && reached < STEPS {
            std::thread::sleep(Duration::from_millis(1));
        }
        harness.kill().unwrap();
        assert_eq!(
            harness.wait().unwrap().signal(),
            Some(9),
            "kill {kill} came after the end"
        );
        wait_until("every descendant ends", || yard.processes().is_empty());
        let now = finished(&yard, "killed");
        for (file, content) in &kept {
            assert!(now.get(file) == Some(content), "kill {kill} changed {file}");
        }
        kept = now;
        stops.push(steps(&yard));
    }
    stops.dedup();
    assert!(
        stops.len() >= 8,
        "the kills fell in too few places: {stops:?}"
    );

    let said = ["killed", "calm"].map(|out| yard.run(".", &format!("{RUN} {out}")).stdout);
    assert_eq!(said[0], said[1]);
    let now = finished(&yard, "killed");
    assert!(
        kept.iter()
            .all(|(file, content)| now.get(file) == Some(content))
    );
    let [killed, calm] = ["killed", "calm"].map(|out| {
        let mut rows = yard.rows(&format!("{out}/transcript.csv"));
        for row in &mut rows {
            row.retain(|column, _| !column.ends_with("Time"));
        }
        let mut files = finished(&yard, out);
        files.retain(|file, _| file.extension() == Some("java") || file.ends_with("mutants.csv"));
        let files = Vec::from_iter(files.into_values().map(|(_, content)| content));
        (rows, files, yard.json(&format!("{out}/manifest.json")))
    });
    assert_eq!((calm.0.len(), calm.1.len()), (16, 32));
    assert!(
        calm.0
            .iter()
            .any(|row| row["mutantsKilled"] != calm.0[0]["mutantsKilled"])
    );
    assert_eq!(killed, calm);
}
