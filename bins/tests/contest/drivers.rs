//! Generators that enter through drivers: commands, Rust, dynamic tools and tests that are not JUnit.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::json;
use tiltyard_contest::campaign::Options;
use tiltyard_jvm::Jdk;

use crate::yard::{Yard, fields, hear};

#[expect(dead_code, reason = "its main is not ours")]
#[path = "../../../crates/contest/examples/own_driver.rs"]
mod example;

pub(crate) const RUN: &str = "tiltyard run --out out --oversubscribe";
const MANUAL: &str = include_str!("../../../docs/drivers.md");
const SUBJECT: &str = "[[subject]]\nid = 'G'\nbin = 'subject/classes'\nclasses = 'p.Gauge'\n";

/// A yard with a campaign of these tools on `p.Gauge`.
pub(crate) fn campaign(budget: u32, tools: &str) -> Yard {
    let yard = Yard::new();
    yard.write(
        "tiltyard.toml",
        format!("budgets = {budget}\n{SUBJECT}{tools}"),
    );
    yard
}

pub(crate) fn script(yard: &Yard, path: &str, body: &str) {
    yard.write(path, format!("#!/bin/sh\nset -e\n{body}\n"));
    fs::set_permissions(yard.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

pub(crate) fn measured(yard: &Yard, run: &str, names: &str) -> String {
    fields(
        &yard.rows(&format!("out/{run}/metrics/transcript.csv"))[0],
        names,
    )
}

/// Compiles a class into the folder `classes` of the yard.
fn compile(yard: &Yard, name: &str, source: &str, classes: &str) {
    yard.write(&format!("sources/{name}.java"), source);
    let mut javac = Command::new(
        Jdk::find(|feature| feature > 8)
            .unwrap()
            .home()
            .join("bin/javac"),
    );
    javac.args([
        "--release",
        "8",
        "-cp",
        "subject/classes",
        "-d",
        classes,
        &format!("sources/{name}.java"),
    ]);
    let said = hear(javac.current_dir(yard.path("")));
    assert_eq!(said.code, Some(0), "{said:?}");
}

/// The manual's first block in a language.
fn block(language: &str) -> &'static str {
    let rest = MANUAL.split_once(&format!("```{language}\n")).unwrap().1;
    rest.split_once("```").unwrap().0
}

fn test(name: &str, truth: &str) -> String {
    format!(
        "public class {name} {{ @org.junit.Test public void t() {{ org.junit.Assert.assertTrue({truth}); }} }}"
    )
}

#[test]
fn the_manuals_command_line_enters_and_dynamic_tools_say_what_they_add_to_it() {
    assert!(block("toml").lines().count() <= 5);
    let others = "
        [[tool]]
        name = 'third'
        generate = 'cp {given}/Second.java {out}'
        given = 'second'
        [[tool]]
        name = 'second'
        dir = 'second'
        generate = ['./amplify', '{given}', '{mutants}']
        given = 'mine'
        sees_mutants = true
    ";
    let yard = campaign(30, &[others, block("toml")].concat());
    let first = test("First", "p.Gauge.twice(3) == 6");
    script(
        &yard,
        "bin/mygen",
        &format!("printf '%s\\n' \"$@\" >&2; echo '{first}' > \"${{10}}/First.java\""),
    );
    yard.write(
        "second/Second.java",
        test("Second", "p.Gauge.clamp(5) == 5"),
    );
    let amplify = r#"cp "$1"/* Second.java temp/testcases; echo spoilt > "$1/First.java"; cp -r "$2" temp/data"#;
    script(&yard, "second/amplify", amplify);
    let path = format!("{}:{}", yard.path("bin"), std::env::var("PATH").unwrap());
    let run = |line: &str| {
        let said = hear(yard.command(".", line).env("PATH", &path));
        assert_eq!(said.code, Some(0), "{said:?}");
        said
    };
    run(RUN);

    let [mine, second, third] =
        ["mine", "second", "third"].map(|tool| format!("results_{tool}_30/G-1_1"));
    let kills = [&mine, &second, &third]
        .map(|run| measured(&yard, run, "ending testcaseNumber mutantsKilled"));
    assert_eq!(kills, ["ok 1 2", "ok 2 4", "ok 1 2"]);
    let seed = &yard.json(&format!("out/{mine}/generation.json"))["seed"];
    let words = format!(
        "--class\np.Gauge\n--cp\n{}\n--time\n30\n--seed\n{seed}\n--out\n",
        yard.path("subject/classes")
    );
    assert!(
        yard.read(&format!("out/{mine}/log_detailed.txt"))
            .starts_with(&words)
    );

    let record = yard.json(&format!("out/{second}/generation.json"));
    assert_eq!(
        record["given"],
        json!({"from": "mine", "files": 1, "kept": 1})
    );
    let sees = |run| yard.json(&format!("out/{run}/generation.json"))["sees_mutants"] == true;
    assert_eq!([&mine, &second, &third].map(sees), [false, true, true]);
    let mutants = yard.rows(&format!("out/{second}/temp/data/mutants/mutants.csv"));
    let class = |row: &crate::yard::Row| {
        fs::read(yard.path(&format!("out/{second}/temp/data/mutants/{}", row["file"]))).unwrap()
    };
    assert_eq!(
        std::collections::HashSet::<_>::from_iter(mutants.iter().map(class)).len(),
        5
    );
    let added = yard.json(&format!("out/{second}/metrics/added.json"));
    assert_eq!(
        added["given"],
        json!({"reason": null, "tests": 1, "uncompilable": 0, "lines": [6], "mutants": [1, 2]})
    );
    assert_eq!(
        added["added"],
        json!({"lines": [10, 13], "mutants": [4, 5]})
    );
    let added = yard.json(&format!("out/{third}/metrics/added.json"));
    assert_eq!(added["added"], json!({"lines": [], "mutants": []}));
    assert_eq!(added["lost"], json!({"lines": [6], "mutants": [1, 2]}));
    assert_eq!(
        yard.json("out/invocation.json")["campaign"],
        yard.read("tiltyard.toml")
    );

    let said = run(&format!("{RUN} --redo second"));
    assert!(
        said.stderr.contains("2 run(s) made, 1 finished before"),
        "{said:?}"
    );
    assert!(
        run("tiltyard check --oversubscribe")
            .stdout
            .contains("second on G-1, tests: 2 in 2 file(s)")
    );
}

#[test]
fn a_class_path_comes_along_a_chain_of_tools() {
    let copier = |name, given| {
        let copy = r#"['sh', '-c', 'test -f "$2/Aid.class" && cp "$0"/* "$1"', '{given}', '{out}', '{given_classpath}']"#;
        format!("[[tool]]\nname = '{name}'\ngenerate = {copy}\ngiven = '{given}'\n")
    };
    let first = "[measure]\nskip_mutation = true\n[[tool]]\nname = 'a'\ndir = 'a'\n";
    let yard = campaign(30, &[first, &copier("b", "a"), &copier("c", "b")].concat());
    compile(
        &yard,
        "Aid",
        "public class Aid { public static int six = 6; }",
        "a/lib",
    );
    yard.write("a/T.java", test("T", "p.Gauge.twice(3) == Aid.six"));
    let answers = r"printf 'CLASSPATH\n1\nlib\nREADY\n'";
    script(
        &yard,
        "a/runtool",
        &format!(
            "{answers}\nwhile read -r line; do [ \"$line\" != p.Gauge ] || {{ cp T.java temp/testcases; echo READY; }}; done"
        ),
    );
    yard.run(".", &format!("{RUN} --weight-mutants 0"));
    assert_eq!(
        measured(
            &yard,
            "results_c_30/G-1_1",
            "ending uncompilableNumber linesCovered"
        ),
        "ok 0 1"
    );
    let added = yard.json("out/results_c_30/G-1_1/metrics/added.json");
    assert_eq!(added["given"]["lines"], json!([6]));
}

#[test]
fn what_prepare_runs_counts_for_every_test_and_one_that_cannot_start_is_broken() {
    let tool = r#"
        [[tool]]
        name = 'batch'
        dir = 'batch'
        generate = 'cp a b c {out}'
        prepare = ['sh', '-c', 'java -cp "$0:." All > "$1/said"', '{classpath}', '{work}']
        execute = '{out}/{test} {work}/said'
    "#;
    let yard = campaign(30, tool);
    let all = "public class All { public static void main(String[] args) { System.out.println(\"got \" + p.Gauge.twice(3)); } }";
    compile(&yard, "All", all, "batch");
    script(&yard, "batch/a", "true");
    script(&yard, "batch/b", "grep -x 'got 6' \"$1\"");
    yard.write("batch/c", "no program");
    yard.run(".", RUN);
    assert_eq!(
        measured(
            &yard,
            "results_batch_30/G-1_1",
            "status brokenTests mutantsKilled"
        ),
        "ok 1 2"
    );
}

#[test]
fn the_manuals_rust_driver_enters_under_two_aliases() {
    assert!(include_str!("../../../crates/contest/examples/own_driver.rs").contains(block("rust")));
    let entry =
        |name, args| format!("[[tool]]\nname = '{name}'\ndriver = 'smoke'\nargs = {args}\n");
    let yard = campaign(30, &(entry("narrow", "[1]") + &entry("wide", "'1 -1'")));
    let mut options = Options::default();
    options.oversubscribe = true;
    example::contest(
        yard.path("tiltyard.toml").as_str(),
        yard.path("out").as_str(),
        options,
    )
    .unwrap();
    let covered = |tool| {
        measured(
            &yard,
            &format!("results_{tool}_30/G-1_1"),
            "ending testcaseNumber conditionsCovered",
        )
    };
    assert_eq!(["narrow", "wide"].map(covered), ["ok 2 1", "ok 2 2"]);
}

#[test]
fn tests_that_are_not_junit_are_measured_through_their_driver() {
    let tool = "
        [[tool]]
        name = 'table'
        dir = 'table'
        generate = 'cp cases.txt {out}'
        list = ['cut', '-d:', '-f1', '{out}/cases.txt']
        prepare = 'cp Case.class {work}'
        execute = 'java -Xshare:auto -cp {classpath}:{work} Case {out}/cases.txt {test}'
        restore = 'rm {work}/Case.class'
    ";
    let yard = campaign(30, tool);
    yard.write(
        "table/cases.txt",
        "six; $x:twice:3:6\nfloor:clamp:-1:0\nwrong:clamp:5:4\nskipped:\n",
    );
    let runner = r#"public class Case { public static void main(String[] args) throws Exception {
        for (String line : java.nio.file.Files.readAllLines(java.nio.file.Paths.get(args[0]))) {
          String[] f = line.split(":");
          if (!f[0].equals(args[1])) continue;
          if (f.length == 1) System.exit(77);
          int x = Integer.parseInt(f[2]), y = f[1].equals("twice") ? p.Gauge.twice(x) : p.Gauge.clamp(x);
          System.exit(y == Integer.parseInt(f[3]) ? 0 : 1);
        } } }"#;
    compile(&yard, "Case", runner, "table");
    yard.run(".", RUN);
    let run = "results_table_30/G-1_1";
    assert_eq!(
        measured(
            &yard,
            run,
            "testcaseNumber brokenTests linesCovered mutantsKilled"
        ),
        "4 2 3 3"
    );
    let mutants = yard.rows(&format!("out/{run}/metrics/mutants.csv"));
    let killers = Vec::from_iter(mutants.iter().map(|row| row["killedBy"].as_str()));
    assert_eq!(killers, ["six; $x", "six; $x", "", "floor", ""]);

    // The step alone finds the driver in the campaign file, and cannot do without it.
    yard.run(".", "contest_clean_metrics out");
    let step = "contest_compute_metrics out/results_table_30 --benchmarks";
    yard.write("g.list", yard.read("benchmarks.list").replace("G=", "G-1="));
    let said = yard.attempt(".", &format!("{step} g.list"));
    assert!(
        said.stderr.contains("are run by the driver of `table`"),
        "{said:?}"
    );
    let failing = (yard
        .read("tiltyard.toml")
        .replace("cp Case.class", "cp lost"))
    .replace("rm {work}/Case.class", "touch {here}/restored");
    yard.write("failing.toml", failing);
    let said = hear(
        yard.command(".", &format!("{step} failing.toml --uncontained"))
            .env("TILTYARD_LAYERS", "keeper"),
    );
    assert!(
        said.stderr
            .contains("`prepare` of table failed: `cp` exited with status 1"),
        "{said:?}"
    );
    assert!(yard.path("restored").exists());
    assert_eq!(measured(&yard, run, "status mutantsKilled"), "unmeasured ?");
}

#[test]
fn the_baseline_takes_a_value_from_the_developers_tests_that_it_could_not_guess() {
    let yard = Yard::new();
    let lock = "package p; public class Lock { public static boolean opens(String key) {\nif (key.hashCode() == -905816648)\nreturn true;\nreturn false; } }";
    compile(&yard, "Lock", lock, "subject/classes");
    yard.write(
        "tests/LockTest.java",
        test("LockTest", "p.Lock.opens(\"sesame\")"),
    );
    let tool = "tests = 'tests'\n[[tool]]\nname = 'seeded'\ndriver = 'baseline'\ngiven = 'developers'\nargs = '--max-tests 20'";
    yard.write(
        "tiltyard.toml",
        format!("budgets = 6\n{}{tool}", SUBJECT.replace("Gauge", "Lock")),
    );
    yard.run(".", RUN);
    let added = yard.json("out/results_seeded_6/G-1_1/metrics/added.json");
    assert_eq!(
        (&added["from"], &added["given"]["lines"]),
        (&json!("developers"), &json!([2, 3]))
    );
    assert_eq!(added["lost"]["lines"], json!([]));
    assert!(
        added["added"]["lines"]
            .as_array()
            .unwrap()
            .contains(&json!(4)),
        "{added}"
    );
}

#[test]
fn every_missing_tool_is_named_before_anything_runs() {
    let tools = "[[tool]]\nname = 'a'\ngenerate = 'no-such-generator'
        [[tool]]\nname = 'b'\ngenerate = 'gen'\nbin_dir = 'bin'\ninstalled = 'gen --version'
        [[tool]]\nname = 'c'\ndriver = 'randoop'\njar = 'benchmarks.list'
        [[tool]]\nname = 'd'\ndriver = 'evosuit'
        [[tool]]\nname = 'e'\ngenerate = 'true'\nsecrets = ['NO_SUCH_KEY', 'SHORT_KEY']\ngpus = 2\nwrapper = 'no-such-engine'
        [[tool]]\nname = 'f'\ngenerate = 'sh bin/gen'
        [[tool]]\nname = 'sound'\ngenerate = 'true'";
    let yard = campaign(30, tools);
    script(&yard, "bin/gen", "echo no licence; exit 3");
    let variables = [("SHORT_KEY", "none"), ("CUDA_VISIBLE_DEVICES", "0")];
    let said = hear(yard.command(".", RUN).envs(variables));
    for message in [
        "9 problems",
        "line 8: the tool `a` cannot run: there is no `no-such-generator` on the PATH",
        "line 11: the tool `b` cannot run: `gen` exited with status 3 (it said: no licence)",
        "benchmarks.list: it is not Randoop",
        "line 20: this program has no driver `evosuit`, only baseline, evosuite, randoop, developers; the nearest is \"evosuite\"",
        "the secret NO_SUCH_KEY is not set",
        "the secret SHORT_KEY has under 8 characters",
        "a run needs 2 GPU(s), and there are 1",
        "there is no `no-such-engine` on the PATH",
        "line 29: `generate` does not run beside this file; write {here}/bin/gen",
    ] {
        assert!(said.stderr.contains(message), "{message}: {}", said.stderr);
    }
    assert!(!yard.path("out/results_sound_30").exists());
}

#[test]
fn randoop_gets_its_command_line_and_the_flags_of_its_alias() {
    let yard = Yard::new();
    let stand_in = "package randoop.main; public class Main { public static void main(String[] args) { System.out.println(String.join(\" \", args) + \" \" + p.Gauge.twice(2)); } }";
    compile(&yard, "Main", stand_in, "jar");
    let mut jar = Command::new(Jdk::choose(None).unwrap().home().join("bin/jar"));
    assert_eq!(
        hear(
            jar.args(["cf", "r.jar", "-C", "jar", "."])
                .current_dir(yard.path(""))
        )
        .code,
        Some(0)
    );
    yard.run(
        ".",
        "tiltyard init tool randoop --builtin randoop --jar r.jar",
    );
    yard.write(
        "randoop/runtool",
        yard.read("randoop/runtool")
            .replace("\"$@\"", "--randomseed=7"),
    );
    yard.run("randoop", "contest_generate_tests randoop 1 1 30");
    let said = yard.read("randoop/results_randoop_30/G_1/log_detailed.txt");
    assert!(
        said.starts_with("gentests --testclass=p.Gauge --time-limit=30 --junit-output-dir=/"),
        "{said}"
    );
    let rest = "/temp/testcases --no-error-revealing-tests=true --flaky-test-behavior=DISCARD --junit-package-name=p --randomseed=7 4\n";
    assert!(said.ends_with(rest), "{said}");
}
