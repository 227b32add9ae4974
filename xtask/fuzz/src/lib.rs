//! What must hold of Tiltyard's parsers on any input, beyond that none of them panics.
#![expect(clippy::unwrap_used, reason = "a panic is how a finding is reported")]

use std::fs;

use camino::Utf8Path;
use tiltyard_pbt::{Error, Mutations, Options, Plan};
use tiltyard_protocol::{Challenge, Subject, harness, tool};
use tiltyard_subjects::read_list;
use tiltyard_transcript::{Transcript, read_rows};

/// Tries an input, with a folder to write in.
pub type Target = fn(&[u8], &Utf8Path);

/// Each target, by the name of its folder of seeds.
pub const TARGETS: [(&str, Target); 5] = [
    ("protocol", protocol),
    ("list", list),
    ("transcript", transcript),
    ("templates", templates),
    ("mutations", mutations),
];

/// Each side reports the same events however the bytes are cut, and can answer each event.
fn protocol(input: &[u8], _: &Utf8Path) {
    let subject = Subject::new("/src".into(), "/bin".into(), Vec::new());
    let start = || harness::Harness::start(&subject, 2).unwrap().0;
    let events = |size: usize| {
        let mut harness = start();
        let mut tool = tool::Tool::new();
        let mut of_harness = Vec::from_iter(input.chunks(size).flat_map(|it| harness.receive(it)));
        let mut of_tool = Vec::from_iter(input.chunks(size).flat_map(|it| tool.receive(it)));
        of_harness.extend(harness.close());
        of_tool.extend(tool.close());
        (of_harness, of_tool)
    };
    assert_eq!(events(usize::MAX), events(1 + input.len() % 7));

    let mut harness = start();
    let mut tool = tool::Tool::new();
    let mut left = 2;
    for line in input.split_inclusive(|&byte| byte == b'\n') {
        for event in harness.receive(line) {
            let is_idle = matches!(
                event,
                harness::Event::Prepared { .. } | harness::Event::Generated
            );
            if is_idle && left > 0 {
                harness.challenge(&Challenge::new("p.A", 1)).unwrap();
                left -= 1;
            }
        }
        for event in tool.receive(line) {
            match event {
                tool::Event::Started { .. } => drop(tool.prepared(&[]).unwrap()),
                tool::Event::Challenged(_) => drop(tool.generated().unwrap()),
                _ => {}
            }
        }
    }
}

/// An id can name a folder of its own, and an error names the file.
fn list(input: &[u8], dir: &Utf8Path) {
    let file = dir.join("benchmarks.list");
    fs::write(&file, input).unwrap();
    match read_list(&file, None) {
        Ok(benchmarks) => {
            for benchmark in &benchmarks.all {
                assert!(!benchmark.id.is_empty() && !benchmark.id.contains(['/', '\0']));
                assert!(benchmark.bin.is_absolute());
                assert_eq!(benchmarks.get(&benchmark.id).unwrap(), benchmark);
            }
        }
        Err(error) => assert!(error.to_string().contains(file.as_str()), "{error}"),
    }
}

/// What is read is written and read again unchanged, and an error names the file.
fn transcript(input: &[u8], dir: &Utf8Path) {
    // Parquet goes to polars' parser, whose panics the reader catches but libFuzzer would not survive.
    if input.starts_with(b"PAR1") {
        return;
    }
    let file = dir.join("transcript.csv");
    fs::write(&file, input).unwrap();
    match read_rows(&file) {
        Ok(rows) => {
            Transcript::from_rows(&rows).write(&file).unwrap();
            assert_eq!(read_rows(&file).unwrap(), rows);
        }
        Err(error) => assert!(error.to_string().contains(file.as_str()), "{error}"),
    }
}

/// A test and, after a form feed, its workload's steps resolve to commands, or to an error with a
/// line that exists.
fn templates(input: &[u8], dir: &Utf8Path) {
    let mut parts = input.splitn(2, |&byte| byte == b'\x0c');
    for file in ["tests/t.json", "workloads/Rust/bst/steps.json"].map(|file| dir.join(file)) {
        fs::create_dir_all(file.with_file_name("")).unwrap();
        fs::write(file, parts.next().unwrap_or_default()).unwrap();
    }
    let commands = Plan::read(dir, "t", Options::default()).and_then(|plan| plan.commands());
    if let Err(Error::File(error)) = commands
        && let Some(line) = error.line
    {
        let ends = fs::read(error.path)
            .unwrap()
            .into_iter()
            .filter(|byte| b"\r\n".contains(byte));
        assert!((1..=1 + ends.count()).contains(&line));
    }
    assert_eq!(dir.read_dir().unwrap().count(), 2, "something was written");
}

/// Each variant can be switched on alone, and `reset` then gives the file back byte for byte.
/// The first byte chooses the language.
fn mutations(input: &[u8], dir: &Utf8Path) {
    const ENDINGS: [&str; 6] = ["rs", "java", "hs", "v", "rkt", "py"];
    let Some((choice, text)) = input.split_first() else {
        return;
    };
    let file = (dir.join("source")).with_extension(ENDINGS[usize::from(*choice) % ENDINGS.len()]);
    fs::write(&file, text).unwrap();
    let find = || Mutations::find(&file, None);
    let Ok(original) = find() else { return };
    let variants = original.variants();
    if variants.iter().any(|variant| variant.active) {
        return;
    }
    for variant in variants.iter().take(4) {
        let mut switched = original.clone();
        if switched.set(&[&variant.name]).is_err() {
            continue;
        }
        switched.save().unwrap();
        let mut found = find().unwrap();
        let active = found.variants().into_iter().filter(|it| it.active);
        assert_eq!(Vec::from_iter(active.map(|it| it.name)), [&*variant.name]);
        found.reset().unwrap();
        found.save().unwrap();
        assert_eq!(fs::read(&file).unwrap(), text);
    }
}

#[test]
fn every_seed_and_finding_passes() {
    for (name, target) in TARGETS {
        let seeds = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds");
        for seed in seeds.join(name).read_dir_utf8().unwrap() {
            let seed = seed.unwrap().into_path();
            println!("{seed}");
            let dir = camino_tempfile::tempdir().unwrap();
            target(&fs::read(seed).unwrap(), dir.path());
        }
    }
}
