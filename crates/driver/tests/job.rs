//! What a driver in Rust can do with its job.
#![cfg(test)]

use tiltyard_driver::{
    DrivenTool, Driver, Error, Job, RunScheduler, Settings, Subject, Task, ToolRunner,
};
use tiltyard_jdk::Jdk;
use tiltyard_results::{Ending, Generation, Late};

use std::fs;

use std::sync::Arc;
use std::time::Duration;

use camino_tempfile::Utf8TempDir;

struct Scripted(fn(&mut Job<'_>) -> Result<(), Error>);

impl Driver for Scripted {
    fn generate(&self, job: &mut Job<'_>) -> Result<(), Error> {
        self.0(job)
    }
}

/// One run in `out/run`, of a tool whose folder has `lib/a.jar`, and which is stopped at its budget.
fn run(budget: u32, driver: Scripted) -> (Utf8TempDir, Generation) {
    let root = camino_tempfile::tempdir().unwrap();
    let dir = root.path().join("tool");
    let out = root.path().join("out");
    let bin = root.path().join("bin");
    for folder in [&dir.join("lib"), &out, &bin] {
        fs::create_dir_all(folder).unwrap();
    }
    fs::write(dir.join("lib/a.jar"), "PK").unwrap();
    let mut settings = Settings::from_env().unwrap();
    settings.late = Late::Ignore;
    let tool = DrivenTool::new(
        "t",
        Arc::new(driver),
        &dir,
        &Jdk::choose(None).unwrap(),
        &settings,
    )
    .unwrap();
    let tasks = [Task::new(
        Subject::new("a.B", &bin, &bin, &[]),
        out.join("run"),
        budget,
        1,
    )];
    let runner = ToolRunner::open(&tool, &out, &|_| ()).unwrap();
    let records = RunScheduler::run_one(&tool, true, &|_| (), |it| runner.run(&tasks, it));
    (root, records.unwrap().remove(0))
}

fn kept(root: &Utf8TempDir, path: &str) -> Option<String> {
    fs::read_to_string(root.path().join("out/run").join(path)).ok()
}

#[test]
fn its_programs_and_its_own_code_take_turns_in_one_view() {
    let (root, record) = run(
        60,
        Scripted(|job| {
            job.write("notes/a", "1")?;
            job.run(&["sh", "-c", "cat notes/a lib/a.jar > notes/b; echo first"])?
                .success()?;
            job.write("notes/a", [job.read("notes/b")?, b"2".into()].concat())?;
            job.run(&["sh", "-c", "cp notes/a temp/testcases; echo second >&2"])?
                .success()?;
            assert_eq!(job.files("notes")?, ["a", "b"]);
            Ok(())
        }),
    );
    assert_eq!(record.ending, Ending::Ok);
    let files = ["temp/testcases/a", "written/notes/b", "log_detailed.txt"]
        .map(|file| kept(&root, file).unwrap());
    assert_eq!(files, ["1PK2", "1PK", "first\nsecond\n"]);
    assert!(!root.path().join("tool/notes").exists());
}

#[test]
fn no_link_of_a_programs_leads_it_out_of_the_view() {
    let (root, record) = run(
        60,
        Scripted(|job| {
            let bin = job.subject().bin.as_str();
            job.run(&["ln", "-s", bin, "away"])?.success()?;
            job.run(&["ln", "-s", "/etc/passwd", "file"])?.success()?;
            assert!(job.read("file").is_err() && job.write("../x", "").is_err());
            job.write("away/x", "")
        }),
    );
    assert_eq!(record.ending, Ending::Crash);
    assert!(record.detail.unwrap().starts_with("cannot write away/x"));
    assert!(!root.path().join("bin/x").exists());
}

#[test]
fn without_any_program_its_jar_is_kept_and_its_time_runs_out() {
    let (root, record) = run(
        1,
        Scripted(|job| {
            job.needs("lib/a.jar".into());
            job.write("temp/testcases/early", "")?;
            std::thread::sleep(job.time_left() + Duration::from_millis(10));
            job.write("temp/testcases/late", "")
        }),
    );
    assert_eq!(
        (record.ending, record.generation_ms),
        (Ending::Timeout, 1000)
    );
    assert_eq!(record.extra_classpath, ["extra/lib/a.jar"]);
    let there =
        ["early", "late"].map(|name| kept(&root, &format!("temp/testcases/{name}")).is_some());
    assert_eq!(there, [true, false]);
}
