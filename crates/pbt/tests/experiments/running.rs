//! Builds, trials, the store and resuming.

use std::num::NonZeroUsize;
use std::os::unix::fs::symlink;

use serde_json::json;
use tiltyard_pbt::Options;

use crate::lab::{Lab, SOURCE, entry, fields, shell};

const FOUND: &str = r#"echo '{"status": "Failed", "time": "1ms"}'"#;

fn by_strategy(scripts: &[(&str, &str)]) -> Lab {
    let options: serde_json::Map<_, _> = scripts
        .iter()
        .map(|&(name, script)| (name.into(), shell(script)))
        .collect();
    Lab::new(json!({"run_step": {"Match": {"value": "strategy", "options": options}}}))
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
    let lab = by_strategy(&cases.map(|(name, script, _)| (name, script)));
    let timeout = |status| if status == "timed_out" { 0.3 } else { 60.0 };
    lab.run(&cases.map(|(name, _, status)| entry(&[name], json!({"timeout": timeout(status)}))));
    let records = lab.records();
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
    let lab = Lab::new(
        json!({"run_step": {"Command": {"command": "${strategy}", "args": ["/dev/zero"]}}}),
    );
    lab.run_with(&[entry(&["./absent", "tail"], json!({}))], |options| {
        options.memory_bytes = Some(32 << 20)
    });
    let said = fields(&lab.records(), "status error");
    assert!(said[0].starts_with("aborted cannot start"), "{said:?}");
    assert_eq!(said[1], "aborted it went beyond its limit on memory");
}

#[test]
fn builds_once_for_each_set_in_a_copy() {
    let active = "sed '/^\\/\\*|$/,/^\\*\\/$/d; /^\\/\\*/d' lib.rs";
    let lab = Lab::new(json!({
        "check_steps": [shell("echo setup >> ../../../log")],
        "build_steps": [shell(&format!("{active} | tee built >> ../../../log; echo x >> link"))],
        "clean_steps": [shell("cat ../common/word >> ../../../log")],
        "run_step": shell(r#"echo "{\"status\": \"passed\", \"saw\": \"$(cat built)\"}""#),
    }));
    lab.write("log", "");
    lab.write("workloads/Rust/common/word", "clean\n");
    lab.write("workloads/Rust/common/target", "");
    symlink(
        lab.path("workloads/Rust/common/target"),
        lab.path("workloads/Rust/w/link"),
    )
    .unwrap();
    // The user has left one switched on.
    let mut mutations = tiltyard_pbt::Mutations::find(lab.dir(), None).unwrap();
    mutations
        .set(&["two"])
        .and_then(|()| mutations.save())
        .unwrap();
    let before = lab.snapshot();
    let sets = [json!(["one"]), json!(["one"]), json!([]), json!(["two"])];
    let entries: Vec<_> = sets
        .iter()
        .zip(["a", "b", "a", "a"])
        .map(|(set, name)| entry(&[name], json!({"mutations": set})))
        .collect();
    lab.run(&entries);
    lab.run(&entries);
    assert_eq!(
        fields(&lab.records(), "saw"),
        ["wrong", "wrong", "right", "worse"]
    );
    let log = lab.read("log").replace('\n', " ");
    assert_eq!(
        log,
        "setup clean wrong setup clean right setup clean worse "
    );
    assert_eq!(lab.snapshot(), before);

    lab.write("workloads/Rust/w/lib.rs", SOURCE.replace("worse", "worst"));
    lab.run(&[entry(&["b"], json!({"mutations": ["two"]}))]);
    assert_eq!(lab.records()[4]["saw"], "worst");
}

#[test]
fn a_workload_that_is_a_link_is_copied_too() {
    let lab = Lab::empty();
    lab.write("elsewhere/lib.rs", SOURCE);
    lab.write(
        "elsewhere/steps.json",
        json!({"build_steps": [shell("touch built")], "run_step": shell(FOUND)}).to_string(),
    );
    lab.write("workloads/Rust/other", "");
    symlink("../../elsewhere", lab.path("workloads/Rust/w")).unwrap();
    let before = lab.snapshot();
    assert_eq!(lab.run(&[entry(&["a"], json!({}))]).found, 1);
    assert_eq!(lab.snapshot(), before);
}

#[test]
fn a_failed_build_ends_only_its_entry() {
    let lab = Lab::new(json!({"build_steps": [shell("test $ok = yes")], "run_step": shell(FOUND)}));
    let summary = lab.run(&["no", "yes"].map(|ok| entry(&[ok], json!({"params": {"ok": ok}}))));
    assert_eq!(summary.unbuilt, 1);
    assert_eq!(fields(&lab.records(), "strategy"), ["yes"]);
}

#[test]
fn makes_only_what_the_store_lacks() {
    let lab = by_strategy(&[("a", FOUND), ("broken", "true")]);
    let made = |changes| lab.run(&[entry(&["a", "a"], changes)]).made;
    assert_eq!(made(json!({"trials": 2})), 2);
    assert_eq!(made(json!({"trials": 3, "timeout": 29})), 1);
    assert_eq!(made(json!({"trials": 3})), 1);
    assert_eq!(made(json!({"mutations": ["one", "one"]})), 0);
    assert_eq!(made(json!({"mutations": []})), 1);
    let sized = |size| json!({"strategy": "a", "property": "P", "size": size, "witnesses": [1], "counterexample": size});
    assert_eq!(made(json!({"tasks": [sized("1"), sized("2")]})), 2);
    assert_eq!(made(json!({"tasks": [sized("2"), sized("3")]})), 1);

    let broken = [entry(&["broken", "a"], json!({}))];
    assert_eq!((lab.run(&broken).made, lab.run(&broken).made), (1, 0));
    assert_eq!(
        lab.run_with(&broken, |options| options.retry_aborted = true)
            .made,
        1
    );
}

#[test]
fn a_field_that_only_the_framework_names_does_not_double_a_trial() {
    let echo = r#"echo '{"status": "passed", "strategy": "own", "property": "P"}'"#;
    let lab = Lab::new(json!({"run_step": shell(echo)}));
    let entries = [entry(
        &[],
        json!({"tasks": [{"property": "Q"}, {"strategy": "s"}]}),
    )];
    assert_eq!((lab.run(&entries).made, lab.run(&entries).made), (2, 0));
}

#[test]
fn records_have_the_commit_and_gitignore_hides_sources() {
    let lab = by_strategy(&[("a", FOUND)]);
    lab.write("workloads/Rust/w/marauder.toml", "use_gitignore = true");
    lab.write("workloads/Rust/w/old/broken.rs", "/* |*/");
    lab.write(".gitignore", "old/");
    let git = |line: &str| {
        let mut git = std::process::Command::new("git");
        git.args(line.split(' ')).current_dir(lab.dir()).output()
    };
    if git("init").is_err() && std::env::var_os("CI").is_none() {
        return println!("skipped: there is no git");
    }
    git("-c user.name=a -c user.email=a@example.org -c commit.gpgsign=false commit --allow-empty -m a").unwrap();
    let commit = String::from_utf8(git("rev-parse HEAD").unwrap().stdout).unwrap();
    lab.run(&[entry(&["a"], json!({}))]);
    let record: serde_json::Value = serde_json::from_str(&lab.read("store.jsonl")).unwrap();
    assert_eq!(record["hash"], commit.trim());
}

#[test]
fn goes_on_from_a_store_of_etna() {
    let lab = by_strategy(&[("a", FOUND)]);
    let record = r#"{"data":{"language":"rust","workload":"w","mutations":["one"],"mode":"solve","trial":1,"timeout":60.0,"strategy":"a","property":"prop_P"},"hash":"1"}"#;
    lab.write("store.jsonl", record);
    lab.run(&[entry(&["a"], json!({"trials": 3}))]);
    assert_eq!(fields(&lab.records(), "trial"), ["1", "0", "2"]);
}

#[test]
fn a_store_cut_anywhere_in_its_last_line_loses_nothing_else() {
    let nested = r#"echo '{"status": "Failed", "extra": {"data": [1.5, null]}}'"#;
    let lab = by_strategy(&[("ä", nested)]);
    let entries = [entry(&["ä"], json!({"trials": 2}))];
    lab.run(&entries);
    let whole = lab.read("store.jsonl");
    let first = whole.find('\n').unwrap() + 1;
    for length in first..whole.len() - 1 {
        lab.write("store.jsonl", &whole.as_bytes()[..length]);
        let listing = lab
            .plan(&entries, Options::default())
            .unwrap()
            .commands()
            .unwrap();
        assert!(
            listing.ends_with("1 trial(s) to make, 1 stored before"),
            "{length}"
        );
    }
    lab.run(&entries);
    assert!(lab.read("store.jsonl").starts_with(&whole[..first]));
    assert_eq!(fields(&lab.records(), "trial"), ["0", "1"]);
}

#[test]
fn a_file_that_is_no_store_is_left_alone() {
    let lab = by_strategy(&[("a", FOUND)]);
    lab.write("store.jsonl", "notes\n{");
    let plan = lab
        .plan(&[entry(&["a"], json!({}))], Options::default())
        .unwrap();
    let error = plan.run(&|_| {}).unwrap_err().to_string();
    assert!(
        error.contains("store.jsonl:1: this is no record"),
        "{error}"
    );
    assert_eq!(lab.read("store.jsonl"), "notes\n{");
}

#[test]
fn a_timeout_short_circuits_its_task_for_good() {
    let lab = by_strategy(&[("late", r#"echo '{"status": "Timed Out"}'"#), ("a", FOUND)]);
    let entries = [entry(&["late", "a"], json!({"trials": 3}))];
    let short = || {
        lab.run_with(&entries, |options| options.short_circuit = true)
            .made
    };
    assert_eq!((short(), short()), (4, 0));
    assert_eq!(lab.run(&entries).made, 2);
}

#[test]
fn jobs_run_side_by_side() {
    // Neither ends before the other has begun.
    let meet =
        |own, other| format!("touch {own}; until [ -e {other} ]; do sleep 0.01; done; {FOUND}");
    let lab = by_strategy(&[("a", &meet("a", "b")), ("b", &meet("b", "a"))]);
    let two = |options: &mut Options| options.jobs = NonZeroUsize::new(2).unwrap();
    assert_eq!(lab.run_with(&[entry(&["a", "b"], json!({}))], two).found, 2);
}

#[test]
fn a_second_run_on_one_store_is_refused() {
    let lab = by_strategy(&[("a", FOUND)]);
    let plan = lab
        .plan(&[entry(&["a"], json!({}))], Options::default())
        .unwrap();
    let refusals = std::sync::Mutex::new(Vec::new());
    let intrude = |event: tiltyard_pbt::Event<'_>| {
        if matches!(event, tiltyard_pbt::Event::Tasks(_)) {
            refusals
                .lock()
                .unwrap()
                .push(plan.run(&|_| {}).unwrap_err().to_string());
        }
    };
    assert_eq!(plan.run(&intrude).unwrap().made, 1);
    assert!(refusals.into_inner().unwrap()[0].starts_with("another `tiltyard pbt run`"));
}

#[test]
fn no_bug_is_left_on_for_another_workload_to_see() {
    let lab = by_strategy(&[("a", FOUND)]);
    let compare = format!("cmp ../w/lib.rs ../../../original && {FOUND}");
    lab.write(
        "workloads/Rust/other/steps.json",
        json!({"run_step": shell(&compare)}).to_string(),
    );
    lab.write("original", SOURCE);
    let mutated = |trials| entry(&["a"], json!({"trials": trials}));
    let other = |trials| {
        entry(
            &["a"],
            json!({"workload": "other", "mutations": [], "trials": trials}),
        )
    };
    assert_eq!(lab.run(&[mutated(1), other(1), mutated(2)]).found, 3);
    assert_eq!(lab.run(&[other(2)]).found, 1);

    let plan = lab.plan(&[mutated(3)], Options::default()).unwrap();
    let die = |event: tiltyard_pbt::Event<'_>| {
        assert!(!matches!(event, tiltyard_pbt::Event::Building(_)))
    };
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| plan.run(&die))).is_err());
    assert_eq!(lab.run(&[other(3)]).found, 1);
}

#[test]
fn a_trial_writes_in_the_copy_only_and_has_just_what_it_is_given() {
    if !tiltyard_supervisor::Layers::ALL.has(tiltyard_supervisor::Layer::Landlock) {
        assert!(std::env::var_os("CI").is_none(), "CI must have Landlock");
        return println!("skipped: it needs Landlock");
    }
    let outside = Lab::empty();
    outside.write("thesis", "precious");
    let script = format!(
        r#"thesis='{}'; did=
        echo >own && did="$did own"; echo >"$TMPDIR/own" && did="$did tmp"
        cat ../../../data/notes && did="$did notes"; echo >../../../data/notes; rm "$thesis"
        cat "$thesis" && did="$did thesis"; printenv CARGO_PKG_NAME && did="$did variable"
        echo; echo "{{\"status\": \"passed\", \"did\": \"$did\"}}""#,
        outside.path("thesis")
    );
    let lab = Lab::new(json!({"capabilities": {"solve": [shell(". ./trial.sh")]}}));
    lab.write("workloads/Rust/w/trial.sh", script);
    lab.write("data/notes", "precious");
    lab.run(&[entry(&["bare"], json!({}))]);
    lab.run_with(&[entry(&["given"], json!({}))], |options| {
        options.env = vec!["CARGO_PKG_NAME".into()];
        options.mounts = vec![outside.dir().into()];
    });
    let did = [" own tmp notes", " own tmp notes thesis variable"];
    assert_eq!(fields(&lab.records(), "did"), did);
    assert_eq!(
        [outside.read("thesis"), lab.read("data/notes")],
        ["precious"; 2]
    );
}
