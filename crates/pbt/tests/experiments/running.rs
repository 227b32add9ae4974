//! Builds, trials, the store and resuming.

use std::num::NonZeroUsize;
use std::os::unix::fs::symlink;

use serde_json::json;
use tiltyard_pbt::Options;
use tiltyard_results::Event;

use crate::fixture::{Fixture, SOURCE, entry, fields, shell};

const FOUND: &str = r#"echo '{"status": "Failed", "time": "1ms"}'"#;

fn by_strategy(scripts: &[(&str, &str)]) -> Fixture {
    let options: serde_json::Map<_, _> = scripts
        .iter()
        .map(|&(name, script)| (name.into(), shell(script)))
        .collect();
    Fixture::new(json!({"run_step": {"Match": {"value": "strategy", "options": options}}}))
}

#[test]
fn each_kind_of_trial_is_one_record_with_its_true_status() {
    let cases = [
        (
            "found",
            r#"echo '[|{"status": "FoundBug", "discards": 3,}|]' >&2; exit 1"#,
            "found_bug",
        ),
        (
            "old",
            r#"echo '{"foundbug": true, "time": "0.1s"}'"#,
            "found_bug",
        ),
        (
            "finished",
            r#"echo '{"log": 1}'; echo '{"status": "Finished"}'"#,
            "passed",
        ),
        (
            "gave up",
            r#"echo '{"status": "GaveUp", "workload": "mine"}'"#,
            "gave_up",
        ),
        ("odd", r#"echo '{"status": "maybe"}'"#, "unknown"),
        ("silent", "cat", "aborted"),
        ("crash", "echo boom >&2; kill -SEGV $$", "aborted"),
        (
            "noisy",
            r#"head -c 30000000 /dev/zero; echo; echo '{"status": "passed"}'"#,
            "passed",
        ),
        (
            "daemon",
            r#"sleep 100 & echo '{"status": "passed"}'"#,
            "passed",
        ),
        (
            "hang",
            r#"trap '' TERM; echo '{"status": "found_bug"}'; sleep 100"#,
            "timed_out",
        ),
        ("mute", "exec >&- 2>&-; sleep 100", "timed_out"),
        ("flood", "yes '{' & yes >&2", "timed_out"),
    ];
    let fixture = by_strategy(&cases.map(|(name, script, _)| (name, script)));
    let timeout = |status| if status == "timed_out" { 0.3 } else { 60.0 };
    fixture
        .run(&cases.map(|(name, _, status)| entry(&[name], json!({"timeout": timeout(status)}))));
    let records = fixture.records();
    assert_eq!(
        fields(&records, "strategy status workload"),
        cases.map(|(name, _, status)| format!("{name} {status} w"))
    );
    assert_eq!(
        fields(&records[..1], "discarded discards mutations trial cross"),
        [r#"3 3 ["one"] 0 false"#]
    );
    assert!(records[0]["time"].as_str().unwrap().ends_with("ns"));
    assert_eq!(records[1]["time"], "0.1s");
    assert_eq!(records[4]["reported_status"], "maybe");
    assert_eq!(
        records[6]["error"],
        "it was ended by signal 11 and printed no result: boom"
    );
    assert_eq!(records[9].get("time"), None);
}

#[test]
fn a_command_that_cannot_start_or_takes_too_much_memory_is_aborted() {
    let fixture = Fixture::new(
        json!({"run_step": {"Command": {"command": "${strategy}", "args": ["/dev/zero"]}}}),
    );
    fixture.run_with(&[entry(&["./absent", "tail"], json!({}))], |options| {
        options.memory_bytes = Some(32 << 20)
    });
    let said = fields(&fixture.records(), "status error");
    assert!(said[0].starts_with("aborted cannot start"), "{said:?}");
    assert_eq!(said[1], "aborted it went beyond its limit on memory");
}

#[test]
fn builds_once_for_each_set_in_a_copy() {
    let active = "sed '/^\\/\\*|$/,/^\\*\\/$/d; /^\\/\\*/d' lib.rs";
    let fixture = Fixture::new(json!({
        "check_steps": [shell("echo setup >> ../../../log")],
        "build_steps": [shell(&format!("{active} | tee built >> ../../../log; echo x >> link"))],
        "clean_steps": [shell("cat ../common/word >> ../../../log")],
        "run_step": shell(r#"echo "{\"status\": \"passed\", \"saw\": \"$(cat built)\"}""#),
    }));
    fixture.write("log", "");
    fixture.write("workloads/Rust/common/word", "clean\n");
    fixture.write("workloads/Rust/common/target", "");
    symlink(
        fixture.path("workloads/Rust/common/target"),
        fixture.path("workloads/Rust/w/link"),
    )
    .unwrap();
    // The user has left one switched on.
    let mut mutations = tiltyard_pbt::Mutations::find(fixture.dir(), None).unwrap();
    mutations
        .set(&["two"])
        .and_then(|()| mutations.save())
        .unwrap();
    let before = fixture.snapshot();
    let sets = [json!(["one"]), json!(["one"]), json!([]), json!(["two"])];
    let entries: Vec<_> = sets
        .iter()
        .zip(["a", "b", "a", "a"])
        .map(|(set, name)| entry(&[name], json!({"mutations": set})))
        .collect();
    fixture.run(&entries);
    fixture.run(&entries);
    assert_eq!(
        fields(&fixture.records(), "saw"),
        ["wrong", "wrong", "right", "worse"]
    );
    let log = fixture.read("log").replace('\n', " ");
    assert_eq!(
        log,
        "setup clean wrong setup clean right setup clean worse "
    );
    assert_eq!(fixture.snapshot(), before);

    fixture.write("workloads/Rust/w/lib.rs", SOURCE.replace("worse", "worst"));
    fixture.run(&[entry(&["b"], json!({"mutations": ["two"]}))]);
    assert_eq!(fixture.records()[4]["saw"], "worst");
}

#[test]
fn a_workload_that_is_a_link_is_copied_too() {
    let fixture = Fixture::empty();
    fixture.write("elsewhere/lib.rs", SOURCE);
    fixture.write(
        "elsewhere/steps.json",
        json!({"build_steps": [shell("touch built")], "run_step": shell(FOUND)}).to_string(),
    );
    fixture.write("workloads/Rust/other", "");
    symlink("../../elsewhere", fixture.path("workloads/Rust/w")).unwrap();
    let before = fixture.snapshot();
    assert_eq!(fixture.run(&[entry(&["a"], json!({}))]).found, 1);
    assert_eq!(fixture.snapshot(), before);
}

#[test]
fn a_failed_build_ends_only_its_entry() {
    let fixture =
        Fixture::new(json!({"build_steps": [shell("test $ok = yes")], "run_step": shell(FOUND)}));
    let summary = fixture.run(&["no", "yes"].map(|ok| entry(&[ok], json!({"params": {"ok": ok}}))));
    assert_eq!(summary.unbuilt, 1);
    assert_eq!(fields(&fixture.records(), "strategy"), ["yes"]);
}

#[test]
fn makes_only_what_the_store_lacks() {
    let fixture = by_strategy(&[("a", FOUND), ("broken", "true")]);
    let made = |changes| fixture.run(&[entry(&["a", "a"], changes)]).made;
    assert_eq!(made(json!({"trials": 2})), 2);
    assert_eq!(made(json!({"trials": 3, "timeout": 29})), 1);
    assert_eq!(made(json!({"trials": 3})), 1);
    assert_eq!(made(json!({"mutations": ["one", "one"]})), 0);
    assert_eq!(made(json!({"mutations": []})), 1);
    let sized = |size| json!({"strategy": "a", "property": "P", "size": size, "witnesses": [1], "counterexample": size});
    assert_eq!(made(json!({"tasks": [sized("1"), sized("2")]})), 2);
    assert_eq!(made(json!({"tasks": [sized("2"), sized("3")]})), 1);

    let broken = [entry(&["broken", "a"], json!({}))];
    assert_eq!(
        (fixture.run(&broken).made, fixture.run(&broken).made),
        (1, 0)
    );
    assert_eq!(
        fixture
            .run_with(&broken, |options| options.retry_aborted = true)
            .made,
        1
    );
}

#[test]
fn a_field_that_only_the_framework_names_does_not_double_a_trial() {
    let echo = r#"echo '{"status": "passed", "strategy": "own", "property": "P"}'"#;
    let fixture = Fixture::new(json!({"run_step": shell(echo)}));
    let entries = [entry(
        &[],
        json!({"tasks": [{"property": "Q"}, {"strategy": "s"}]}),
    )];
    assert_eq!(
        (fixture.run(&entries).made, fixture.run(&entries).made),
        (2, 0)
    );
}

#[test]
fn records_have_the_commit_and_gitignore_hides_sources() {
    let fixture = by_strategy(&[("a", FOUND)]);
    fixture.write("workloads/Rust/w/marauder.toml", "use_gitignore = true");
    fixture.write("workloads/Rust/w/old/broken.rs", "/* |*/");
    fixture.write(".gitignore", "old/");
    let git = |line: &str| {
        let mut git = std::process::Command::new("git");
        git.args(line.split(' '))
            .current_dir(fixture.dir())
            .output()
    };
    if git("init").is_err() && std::env::var_os("CI").is_none() {
        return println!("skipped: there is no git");
    }
    git("-c user.name=a -c user.email=a@example.org -c commit.gpgsign=false commit --allow-empty -m a").unwrap();
    let commit = String::from_utf8(git("rev-parse HEAD").unwrap().stdout).unwrap();
    fixture.run(&[entry(&["a"], json!({}))]);
    let record: serde_json::Value = serde_json::from_str(&fixture.read("store.jsonl")).unwrap();
    assert_eq!(record["hash"], commit.trim());
}

#[test]
fn goes_on_from_a_store_of_etna() {
    let fixture = by_strategy(&[("a", FOUND)]);
    let record = r#"{"data":{"language":"rust","workload":"w","mutations":["one"],"mode":"solve","trial":1,"timeout":60.0,"strategy":"a","property":"prop_P"},"hash":"1"}"#;
    fixture.write("store.jsonl", record);
    fixture.run(&[entry(&["a"], json!({"trials": 3}))]);
    assert_eq!(fields(&fixture.records(), "trial"), ["1", "0", "2"]);
}

#[test]
fn a_store_cut_anywhere_in_its_last_line_loses_nothing_else() {
    let nested = r#"echo '{"status": "Failed", "extra": {"data": [1.5, null]}}'"#;
    let fixture = by_strategy(&[("ä", nested)]);
    let entries = [entry(&["ä"], json!({"trials": 2}))];
    fixture.run(&entries);
    let whole = fixture.read("store.jsonl");
    let first = whole.find('\n').unwrap() + 1;
    for length in first..whole.len() - 1 {
        fixture.write("store.jsonl", &whole.as_bytes()[..length]);
        let listing = fixture.plan(&entries).unwrap().commands().unwrap();
        assert!(
            listing.ends_with("1 trial(s) to make, 1 stored before"),
            "{length}"
        );
    }
    fixture.run(&entries);
    assert!(fixture.read("store.jsonl").starts_with(&whole[..first]));
    assert_eq!(fields(&fixture.records(), "trial"), ["0", "1"]);
}

#[test]
fn a_file_that_is_no_store_is_left_alone() {
    let fixture = by_strategy(&[("a", FOUND)]);
    fixture.write("store.jsonl", "notes\n{");
    let plan = fixture.plan(&[entry(&["a"], json!({}))]).unwrap();
    let error = plan.run(&|_| {}).unwrap_err().to_string();
    assert!(
        error.contains("store.jsonl, line 1: this is no record"),
        "{error}"
    );
    assert_eq!(fixture.read("store.jsonl"), "notes\n{");
}

#[test]
fn a_timeout_short_circuits_its_task_for_good() {
    let fixture = by_strategy(&[("late", r#"echo '{"status": "Timed Out"}'"#), ("a", FOUND)]);
    let entries = [entry(&["late", "a"], json!({"trials": 3}))];
    let short = || {
        fixture
            .run_with(&entries, |options| options.short_circuit = true)
            .made
    };
    assert_eq!((short(), short()), (4, 0));
    assert_eq!(fixture.run(&entries).made, 2);
}

#[test]
fn jobs_run_side_by_side() {
    // Neither ends before the other has begun.
    let meet =
        |own, other| format!("touch {own}; until [ -e {other} ]; do sleep 0.01; done; {FOUND}");
    let fixture = by_strategy(&[("a", &meet("a", "b")), ("b", &meet("b", "a"))]);
    let two = |options: &mut Options| options.jobs = NonZeroUsize::new(2).unwrap();
    assert_eq!(
        fixture
            .run_with(&[entry(&["a", "b"], json!({}))], two)
            .found,
        2
    );
}

#[test]
fn a_second_run_on_one_store_is_refused() {
    let fixture = by_strategy(&[("a", FOUND)]);
    let plan = fixture.plan(&[entry(&["a"], json!({}))]).unwrap();
    let refusals = std::sync::Mutex::new(Vec::new());
    let start_second_run = |event: Event<'_>| {
        if matches!(event, Event::Stage(..)) {
            let refusal = plan.run(&|_| {}).unwrap_err();
            refusals.lock().unwrap().push(refusal.to_string());
        }
    };
    assert_eq!(plan.run(&start_second_run).unwrap().made, 1);
    assert!(refusals.into_inner().unwrap()[0].starts_with("another `tiltyard pbt run`"));
}

#[test]
fn no_bug_is_left_on_for_another_workload_to_see() {
    let fixture = by_strategy(&[("a", FOUND)]);
    let compare = format!("cmp ../w/lib.rs ../../../original && {FOUND}");
    fixture.write(
        "workloads/Rust/other/steps.json",
        json!({"run_step": shell(&compare)}).to_string(),
    );
    fixture.write("original", SOURCE);
    let mutated = |trials| entry(&["a"], json!({"trials": trials}));
    let other = |trials| {
        entry(
            &["a"],
            json!({"workload": "other", "mutations": [], "trials": trials}),
        )
    };
    assert_eq!(fixture.run(&[mutated(1), other(1), mutated(2)]).found, 3);
    assert_eq!(fixture.run(&[other(2)]).found, 1);

    let plan = fixture.plan(&[mutated(3)]).unwrap();
    let panic_at_build = |event: Event<'_>| assert!(!matches!(event, Event::Waiting(_)));
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| plan.run(&panic_at_build)))
            .is_err()
    );
    assert_eq!(fixture.run(&[other(3)]).found, 1);
}

#[test]
fn a_trial_writes_in_the_copy_only_and_has_just_what_it_is_given() {
    if !tiltyard_supervisor::Layers::ALL.has(tiltyard_supervisor::Layer::Landlock) {
        assert!(std::env::var_os("CI").is_none(), "CI must have Landlock");
        return println!("skipped: it needs Landlock");
    }
    let outside = Fixture::empty();
    outside.write("thesis", "precious");
    let script = format!(
        r#"thesis='{}'; did=
        echo >own && did="$did own"; echo >"$TMPDIR/own" && did="$did tmp"
        cat ../../../data/notes && did="$did notes"; echo >../../../data/notes; rm "$thesis"
        cat "$thesis" && did="$did thesis"; printenv CARGO_PKG_NAME && did="$did variable"
        echo; echo "{{\"status\": \"passed\", \"did\": \"$did\"}}""#,
        outside.path("thesis")
    );
    let fixture = Fixture::new(json!({"capabilities": {"solve": [shell(". ./trial.sh")]}}));
    fixture.write("workloads/Rust/w/trial.sh", script);
    fixture.write("data/notes", "precious");
    fixture.run(&[entry(&["bare"], json!({}))]);
    fixture.run_with(&[entry(&["given"], json!({}))], |options| {
        options.env = vec!["CARGO_PKG_NAME".into()];
        options.mounts = vec![outside.dir().into()];
    });
    let did = [" own tmp notes", " own tmp notes thesis variable"];
    assert_eq!(fields(&fixture.records(), "did"), did);
    assert_eq!(
        [outside.read("thesis"), fixture.read("data/notes")],
        ["precious"; 2]
    );
}
