//! From descriptions and steps to commands, or to an error that says where to mend.

use serde_json::{Value, json};
use tiltyard_pbt::{Format, Options, Plan};

use crate::fixture::{Fixture, entry, shell};

fn command(words: &[&str]) -> Value {
    json!({"Command": {"command": words[0], "args": words[1..]}})
}

fn commands(fixture: &Fixture, entry: Value) -> Vec<String> {
    listed_by(fixture, &fixture.plan(&[entry]).unwrap())
}

/// The commands of a dry run, with `~` for the copy's folder of workloads.
fn listed_by(fixture: &Fixture, plan: &Plan) -> Vec<String> {
    let listing = plan.commands().unwrap();
    assert!(!fixture.path(".tiltyard").exists() && !fixture.path("store.jsonl").exists());
    let dir = fixture.dir().canonicalize_utf8().unwrap();
    let copy = dir.join(".tiltyard/copy/workloads");
    let lines = listing.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.replace(copy.as_str(), "~")).collect()
}

#[test]
fn tags_multiply_and_the_first_varies_slowest() {
    let fixture = Fixture::new(json!({
        "tags": {"z": ["1", "2"], "gen": ["$no"], "generator": ["A", "B"], "none": []},
        "build_steps": [command(&["mk", "!{z}", "!generator_x!z", "!other"]), command(&["!none"]), command(&["!gen"])],
        "run_step": command(&["go"]),
    }));
    assert_eq!(
        commands(
            &fixture,
            entry(&["s"], json!({"params": {"no": "rescanned"}}))
        )[1..],
        [
            "mk 1 A_x1 '!other'",
            "mk 1 B_x1 '!other'",
            "mk 2 A_x2 '!other'",
            "mk 2 B_x2 '!other'",
            "'$no'",
            "go"
        ]
    );
}

#[test]
fn variables_have_ranks_and_the_longest_name_wins() {
    let args = [
        "$workload_path",
        "$strategy_exec",
        "${a}$b$c$timeout",
        "${strat}$",
        "$mutations $cross $list",
    ];
    let fixture = Fixture::new(json!({
        "build_steps": [command(&["mk", "$a$b$c", "$workload", "$strategy"])],
        "test_steps": [{"Command": {"command": "./$workload", "args": args, "run_at": "sub/$a", "env": {"K$a": "$language"}}}],
    }));
    let params = [("b".into(), "2".into()), ("c".into(), "2".into())].into();
    let options = Options {
        params,
        ..Options::default()
    };
    let changes = json!({"timeout": 0.5, "params": {"a": 1, "b": "1", "list": [true]},
        "tasks": [{"strategy": "$a", "c": "3", "timeout": "never"}]});
    let plan = fixture.plan_with(&[entry(&[], changes)], options).unwrap();
    assert_eq!(
        listed_by(&fixture, &plan),
        [
            "cd '~/Rust/w'",
            "mk 122 '$workload' '$strategy'",
            "cd '~/Rust/w/sub/1'",
            "K1=Rust ./w '~/Rust/w' '$a_exec' 1230.5 '${strat}$' 'one false [true]'"
        ]
    );
}

#[test]
fn a_match_takes_the_value_before_the_first_tag_in_the_file() {
    let fixture = Fixture::new(json!({}));
    fixture.write(
        "workloads/Rust/w/steps.json",
        r#"{"tags": {"z": ["A", "B"], "a": ["A", "B", "C"],},
        "run_step": {"Match": {"value": "strategy", "options": {
            "z": {"Command": {"command": "z"}},
            "a": {"Match": {"value": "cross", "options": {"false": {"Command": {"command": "a"}}}}},
            "A": {"Command": {"command": "exact"}},
        }}}}"#,
    );
    let listed = commands(&fixture, entry(&["A", "B", "C"], json!({"params": []})));
    assert_eq!(listed[1..], ["exact", "z", "a"]);
}

#[test]
fn a_workload_replaces_its_languages_defaults_key_by_key() {
    let fixture = Fixture::new(json!({"check_steps": [], "run_step": command(&["own"])}));
    let defaults = json!({"setup_steps": [command(&["setup"])], "build_steps": [command(&["build"])], "capabilities":
        {"solve": [command(&["solve"])], "sample": [command(&["sample"])], "test": [command(&["test"])]}});
    fixture.write("workloads/Rust/config.json", defaults.to_string());
    let listed = |changes| commands(&fixture, entry(&["s"], changes));
    assert_eq!(listed(json!({}))[1..], ["build", "own"]);
    assert_eq!(
        listed(json!({"cross": true}))[1..],
        ["build", "sample", "test"]
    );
}

#[test]
fn a_late_workload_is_found_by_name_and_says_its_language() {
    let fixture = Fixture::empty();
    fixture.write("workloads/w/etna.toml", "language = 'rust'");
    fixture.write("workloads/w/src/lib.rs", crate::fixture::SOURCE);
    fixture.write(
        "workloads/w/steps.json",
        json!({"run_step": command(&["$language", "$mode"])}).to_string(),
    );
    let late = entry(&["s"], json!({"language": Value::Null, "mode": "Solve"}));
    assert_eq!(commands(&fixture, late), ["cd '~/w'", "rust solve"]);
}

#[test]
fn an_error_has_the_file_the_line_and_the_mend() {
    let test = "[{\n\"language\": \"Rust\",\n\"workload\": \"w\",\n\"mutations\": [\n\"one\"],\n\"trials\": 1,\n\"timeout\": 1,\n\"tasks\": [{\"strategy\": \"s\"}]\n}]";
    let steps = "{\"run_step\":\n{\"Match\": {\n\"value\": \"strategy\",\n\"options\": {\"s\":\n{\"Command\": {\"command\": \"x\"}}}}}}";
    for (old, new, place, mend) in [
        (
            "\"one\"",
            "\"onn\"",
            "t.json, line 5",
            "choose from one, two",
        ),
        (
            "\"one\"",
            "\"one\",\n\"two\"",
            "t.json, line 6",
            "lib.rs, line 1; keep one",
        ),
        (
            "\"trials\": 1",
            "\"trials\": []",
            "t.json, line 6",
            "template test",
        ),
        ("1,\n\"tasks", "null,\n\"tasks", "t.json, line 7", "null"),
        (
            "\"language\": \"Rust\",\n\"workload\": \"w\",",
            "\n\"workload\": \"w\", \"mode\": {\"Cross\": {\"producer\": \"w\",\n\"consumer\": \"v\"}},",
            "t.json, line 4",
            "no workload v",
        ),
        ("\"trials\": 1,", "// none", "t.json, line 6", "no comments"),
        ("\"w\"", "\"v\"", "t.json, line 3", "choose from Rust/w"),
        (
            "\"trials\": 1,",
            "\"trials\": 1",
            "t.json, line 6",
            "check the commas",
        ),
        (
            "\"trials\": 1",
            "\"trials\": -1",
            "t.json, line 6",
            "whole number",
        ),
        (
            "\"timeout\": 1",
            "\"timeout\": 1e30",
            "t.json, line 7",
            "at most",
        ),
        (
            "\"timeout\": 1",
            "\"timeout\": 1, \"mode\": {\"Shrink\": {}}",
            "t.json, line 7",
            "Shrink is not supported",
        ),
        (
            "\"value\": \"strategy\"",
            "\"value\": \"stratgy\"",
            "steps.json, line 3",
            "the nearest are strategy",
        ),
        ("{\"s\":", "{\"t\":", "steps.json, line 3", "choose from t"),
        (
            "\"Command\"",
            "\"command\"",
            "steps.json, line 5",
            "either `Command` or `Match`",
        ),
        (
            "\"run_step\"",
            "\"run\"",
            "t.json, line 8",
            "capabilities.solve",
        ),
        ("/* |*/\n", "", "lib.rs, line 1", "put the line `/* |*/`"),
    ] {
        let fixture = Fixture::empty();
        for (path, text) in [
            ("tests/t.json", test),
            ("workloads/Rust/w/steps.json", steps),
            ("workloads/Rust/w/lib.rs", crate::fixture::SOURCE),
        ] {
            fixture.write(
                path,
                format!("\u{feff}{}", text.replace(old, new).replace('\n', "\r\n")),
            );
        }
        let error = fixture.dry_run().unwrap_err().to_string();
        assert!(
            error.contains(&format!("{place}: ")) && error.contains(mend),
            "{new}: {error}"
        );
    }
}

#[test]
fn a_file_in_the_wrong_place_is_refused_by_its_start() {
    let steps = "workloads/Rust/w/steps.json";
    for path in [
        "tests/t.json",
        steps,
        "etna.toml",
        "marauder.toml",
        "store.jsonl",
        "workloads/Rust/w/a.rs",
    ] {
        let fixture = Fixture::new(json!({"run_step": command(&["go"])}));
        fixture.write(
            "tests/t.json",
            json!([entry(&["s"], json!({}))]).to_string(),
        );
        let refusal = || {
            let error = fixture.dry_run().err();
            error.map(|error| error.to_string()).unwrap_or_default()
        };
        fixture.write(path, "[".repeat(100_000));
        assert_eq!(refusal().contains(path), !path.ends_with(".rs"), "{path}");
        // With a hole in it, and more than a reader of all of it could hold.
        fixture.write(path, b"PK\x03\x04");
        let file = std::fs::File::options()
            .write(true)
            .open(fixture.path(path));
        file.unwrap().set_len(1 << 36).unwrap();
        let error = refusal();
        let why = [
            "is larger than",
            "is not text",
            "store.jsonl, line 1: this is no record",
        ];
        assert!(
            error.contains(path) && why.iter().any(|why| error.contains(why)),
            "{error}"
        );
    }
}

#[test]
fn utf_16_is_read_and_other_encodings_are_refused_by_line() {
    let fixture = Fixture::new(json!({"run_step": command(&["$strategy"])}));
    let test = format!("\u{feff}\n{}", json!([entry(&["é"], json!({}))]));
    let read = |bytes: Vec<u8>| {
        fixture.write("tests/t.json", bytes);
        fixture.dry_run()
    };
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes = test.encode_utf16().flat_map(order).collect();
        assert!(read(bytes).unwrap().contains("\né\n"));
    }
    let latin = test.chars().skip(1).map(|c| c as u8).collect();
    let error = read(latin).unwrap_err().to_string();
    assert!(error.contains("t.json, line 2: it is not UTF-8"), "{error}");
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let fixture = Fixture::new(json!({}));
    let test = json!([entry(&["Naive", "Fuzzer"], json!({}))]).to_string();
    let files = [
        ("tests/t.json", &*test),
        ("workloads/Rust/w/steps.json", Format::Steps.template()),
        ("workloads/Rust/w/lib.rs", crate::fixture::SOURCE),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for round in 0..300 {
        for (at, (path, text)) in files.into_iter().enumerate() {
            let mut bytes = text.as_bytes().to_vec();
            if at == round % 3 {
                let start = random.usize(..bytes.len());
                let junk = random
                    .choice(["", "é", "\"", "$", "!{", "\n", "|", ",]", "\0"])
                    .unwrap();
                bytes.splice(
                    start..bytes.len().min(start + random.usize(..4)),
                    junk.bytes(),
                );
            }
            fixture.write(path, bytes);
        }
        refused += usize::from(fixture.dry_run().is_err());
    }
    assert!((1..300).contains(&refused), "{refused}");
}

#[test]
fn the_templates_work_and_have_what_the_schemas_require() {
    let fixture = Fixture::empty();
    tiltyard_pbt::init(fixture.dir()).unwrap();
    fixture.write("tests/t.json", Format::Test.template());
    let listing = fixture.dry_run().unwrap();
    assert!(listing.ends_with("20 trial(s) to make, 0 stored before"));

    let fixture = Fixture::new(serde_json::from_str(Format::Steps.template()).unwrap());
    let listed = commands(&fixture, entry(&["Fuzzer", "Tuned"], json!({})));
    assert_eq!(listed[4..], ["PROPERTY=P ./bin/fuzz", "./bin/Tuned P"]);

    let fixture =
        Fixture::new(json!({"run_step": shell(&format!("echo '{}'", Format::Result.template()))}));
    assert_eq!(fixture.run(&[entry(&["s"], json!({}))]).found, 1);

    let schema = |format: Format| serde_json::from_str::<Value>(&format.schema()).unwrap();
    assert_eq!(schema(Format::Result)["required"], json!(["status"]));
    assert_eq!(
        schema(Format::Test)["$defs"]["Entry"]["required"],
        json!(["mutations", "trials", "timeout"])
    );
    assert_eq!(
        schema(Format::Steps)["$defs"]["Command"]["required"],
        json!(["command"])
    );
}
