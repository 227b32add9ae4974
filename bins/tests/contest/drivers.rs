//! Generators that enter through drivers: commands, Rust, dynamic tools and tests that are not JUnit.

use std::fs;

use serde_json::json;
use tiltyard_contest::campaign::Options;

use crate::test_dir::{RUN, TestDir, fields, junit_test, output_of, succeed};

#[expect(dead_code, reason = "its main is not ours")]
#[path = "../../../crates/contest/examples/own_driver.rs"]
mod example;

const MANUAL: &str = include_str!("../../../docs/drivers.md");
const SUBJECT: &str = "[[subject]]\nid = 'G'\nbin = 'subject/classes'\nclasses = 'p.Gauge'\n";

/// A folder with a campaign on `p.Gauge`; `tools` is the rest of its file.
pub(crate) fn campaign(budget: u32, tools: &str) -> TestDir {
    let dir = TestDir::new();
    dir.write(
        "tiltyard.toml",
        format!("budgets = {budget}\n{SUBJECT}{tools}"),
    );
    dir
}

pub(crate) fn measured(dir: &TestDir, run: &str, names: &str) -> String {
    fields(
        &dir.rows(&format!("out/{run}/metrics/transcript.csv"))[0],
        names,
    )
}

/// Compiles a class into the folder that `classes` names.
fn compile(dir: &TestDir, name: &str, source: &str, classes: &str) {
    dir.write(&format!("sources/{name}.java"), source);
    dir.jdk(&format!(
        "javac --release 8 -cp subject/classes -d {classes} sources/{name}.java"
    ));
}

/// The manual's first block in a language.
fn block(language: &str) -> &'static str {
    let rest = MANUAL.split_once(&format!("```{language}\n")).unwrap().1;
    rest.split_once("```").unwrap().0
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
    let dir = campaign(30, &[others, block("toml")].concat());
    let first = junit_test("First", "p.Gauge.twice(3) == 6");
    dir.script(
        "bin/mygen",
        &format!("printf '%s\\n' \"$@\" >&2; echo '{first}' > \"${{10}}/First.java\""),
    );
    dir.write(
        "second/Second.java",
        junit_test("Second", "p.Gauge.clamp(5) == 5"),
    );
    let amplify = r#"cp "$1"/* Second.java temp/testcases; echo spoilt > "$1/First.java"; cp -r "$2" temp/data"#;
    dir.script("second/amplify", amplify);
    let path = format!("{}:{}", dir.path("bin"), std::env::var("PATH").unwrap());
    let run = |line: &str| succeed(dir.command(".", line).env("PATH", &path));
    run(RUN);

    let mine = "results_mine_30/G-1_1";
    let second = "results_second_30/G-1_1";
    let third = "results_third_30/G-1_1";
    let kills =
        [mine, second, third].map(|run| measured(&dir, run, "ending testcaseNumber mutantsKilled"));
    assert_eq!(kills, ["ok 1 2", "ok 2 4", "ok 1 2"]);
    let seed = &dir.json(&format!("out/{mine}/generation.json"))["seed"];
    let words = format!(
        "--class\np.Gauge\n--cp\n{}\n--time\n30\n--seed\n{seed}\n--out\n",
        dir.path("subject/classes")
    );
    assert!(
        dir.read(&format!("out/{mine}/log_detailed.txt"))
            .starts_with(&words)
    );

    let record = dir.json(&format!("out/{second}/generation.json"));
    assert_eq!(
        record["given"],
        json!({"from": "mine", "files": 1, "kept": 1})
    );
    let sees = |run| dir.json(&format!("out/{run}/generation.json"))["sees_mutants"] == true;
    assert_eq!([mine, second, third].map(sees), [false, true, true]);
    let mutants = dir.rows(&format!("out/{second}/temp/data/mutants/mutants.csv"));
    let class = |row: &crate::test_dir::Row| {
        fs::read(dir.path(&format!("out/{second}/temp/data/mutants/{}", row["file"]))).unwrap()
    };
    assert_eq!(
        std::collections::HashSet::<_>::from_iter(mutants.iter().map(class)).len(),
        5
    );
    let added = dir.json(&format!("out/{second}/metrics/added.json"));
    assert_eq!(
        added["given"],
        json!({"reason": null, "tests": 1, "uncompilable": 0, "lines": [6], "mutants": [1, 2]})
    );
    assert_eq!(
        added["added"],
        json!({"lines": [10, 13], "mutants": [4, 5]})
    );
    let added = dir.json(&format!("out/{third}/metrics/added.json"));
    assert_eq!(added["added"], json!({"lines": [], "mutants": []}));
    assert_eq!(added["lost"], json!({"lines": [6], "mutants": [1, 2]}));
    assert_eq!(
        dir.json("out/invocation.json")["campaign"],
        dir.read("tiltyard.toml")
    );

    let output = run(&format!("{RUN} --redo second"));
    output.assert_stderr("2 run(s) made, 1 finished before");
    run("tiltyard check --oversubscribe").assert_stdout("second on G-1, tests: 2 in 2 file(s)");
}

#[test]
fn a_class_path_comes_along_a_chain_of_tools() {
    let copier = |name, given| {
        let copy = r#"['sh', '-c', 'test -f "$2/Aid.class" && cp "$0"/* "$1"', '{given}', '{out}', '{given_classpath}']"#;
        format!("[[tool]]\nname = '{name}'\ngenerate = {copy}\ngiven = '{given}'\n")
    };
    let first = "[measure]\nskip_mutation = true\n[[tool]]\nname = 'a'\ndir = 'a'\n";
    let dir = campaign(30, &[first, &copier("b", "a"), &copier("c", "b")].concat());
    compile(
        &dir,
        "Aid",
        "public class Aid { public static int six = 6; }",
        "a/lib",
    );
    dir.write("a/T.java", junit_test("T", "p.Gauge.twice(3) == Aid.six"));
    let answers = r"printf 'CLASSPATH\n1\nlib\nREADY\n'";
    dir.script("a/runtool", &format!(
            "{answers}\nwhile read -r line; do [ \"$line\" != p.Gauge ] || {{ cp T.java temp/testcases; echo READY; }}; done"
        ));
    dir.run(".", &format!("{RUN} --weight-mutants 0"));
    assert_eq!(
        measured(
            &dir,
            "results_c_30/G-1_1",
            "ending uncompilableNumber linesCovered"
        ),
        "ok 0 1"
    );
    let added = dir.json("out/results_c_30/G-1_1/metrics/added.json");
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
    let dir = campaign(30, tool);
    let all = "public class All { public static void main(String[] args) { System.out.println(\"got \" + p.Gauge.twice(3)); } }";
    compile(&dir, "All", all, "batch");
    dir.script("batch/a", "true");
    dir.script("batch/b", "grep -x 'got 6' \"$1\"");
    dir.write("batch/c", "no program");
    dir.run(".", RUN);
    assert_eq!(
        measured(
            &dir,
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
    let dir = campaign(30, &(entry("narrow", "[1]") + &entry("wide", "'1 -1'")));
    let mut options = Options::default();
    options.oversubscribe = true;
    example::contest(
        dir.path("tiltyard.toml").as_str(),
        dir.path("out").as_str(),
        options,
    )
    .unwrap();
    let covered = |tool| {
        measured(
            &dir,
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
    let dir = campaign(30, tool);
    dir.write(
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
    compile(&dir, "Case", runner, "table");
    dir.run(".", RUN);
    let run = "results_table_30/G-1_1";
    assert_eq!(
        measured(
            &dir,
            run,
            "testcaseNumber brokenTests linesCovered mutantsKilled"
        ),
        "4 2 3 3"
    );
    let mutants = dir.rows(&format!("out/{run}/metrics/mutants.csv"));
    let killers = Vec::from_iter(mutants.iter().map(|row| row["killedBy"].as_str()));
    assert_eq!(killers, ["six; $x", "six; $x", "", "floor", ""]);

    // The step alone finds the driver in the campaign file, and cannot do without it.
    dir.run(".", "contest_clean_metrics out");
    let step = "contest_compute_metrics out/results_table_30 --benchmarks";
    dir.write("g.list", dir.read("benchmarks.list").replace("G=", "G-1="));
    let output = dir.try_run(".", &format!("{step} g.list"));
    output.assert_stderr("are run by the driver of `table`");
    let failing = (dir
        .read("tiltyard.toml")
        .replace("cp Case.class", "cp lost"))
    .replace("rm {work}/Case.class", "touch {here}/restored");
    dir.write("failing.toml", failing);
    let output = output_of(
        dir.command(".", &format!("{step} failing.toml --uncontained"))
            .env("TILTYARD_LAYERS", "keeper"),
    );
    output.assert_stderr("`prepare` of table failed: `cp` exited with status 1");
    assert!(dir.path("restored").exists());
    assert_eq!(measured(&dir, run, "status mutantsKilled"), "unmeasured ?");
}

#[test]
fn the_baseline_takes_a_value_from_the_developers_tests_that_it_could_not_guess() {
    let dir = TestDir::new();
    let lock = "package p; public class Lock { public static boolean opens(String key) {\nif (key.hashCode() == -905816648)\nreturn true;\nreturn false; } }";
    compile(&dir, "Lock", lock, "subject/classes");
    dir.write(
        "tests/LockTest.java",
        junit_test("LockTest", "p.Lock.opens(\"sesame\")"),
    );
    let tool = "tests = 'tests'\n[[tool]]\nname = 'seeded'\ndriver = 'baseline'\ngiven = 'developers'\nargs = '--max-tests 20'";
    dir.write(
        "tiltyard.toml",
        format!("budgets = 6\n{}{tool}", SUBJECT.replace("Gauge", "Lock")),
    );
    dir.run(".", RUN);
    let added = dir.json("out/results_seeded_6/G-1_1/metrics/added.json");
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
        [[tool]]\nname = 'good'\ngenerate = 'true'";
    let dir = campaign(30, tools);
    dir.script("bin/gen", "echo no licence; exit 3");
    let variables = [("SHORT_KEY", "none"), ("CUDA_VISIBLE_DEVICES", "0")];
    let output = output_of(dir.command(".", RUN).envs(variables));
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
        output.assert_stderr(message);
    }
    assert!(!dir.path("out/results_good_30").exists());
}

#[test]
fn randoop_gets_the_users_flags_and_starts_again_without_a_method_that_exits() {
    let dir = TestDir::new();
    let stand_in = r#"package randoop.main; public class Main { public static void main(String[] args) throws Exception {
        System.out.println(String.join(" ", args) + " " + p.Gauge.twice(2));
        if (!String.join(" ", args).contains("omit")) System.class.getMethod("exit", int.class).invoke(null, 3);
        } }"#;
    compile(&dir, "Main", stand_in, "jar");
    dir.jdk("jar cf r.jar -C jar .");
    let init = "tiltyard init tool randoop --builtin randoop --jar r.jar";
    dir.try_run(".", init).assert_refused(&["before version 4"]);
    dir.write("jar/randoop/execution/TestEnvironment.class", "");
    dir.jdk("jar cf r.jar -C jar .");
    dir.run(".", init);
    dir.edit(
        "randoop/runtool",
        "\"$@\"",
        "--randomseed=7 --testclass=p.Other",
    );
    dir.run("randoop", "contest_generate_tests randoop 1 1 30");

    let output = dir.read("randoop/results_randoop_30/G_1/log_detailed.txt");
    let [first, _, second] = *Vec::from_iter(output.lines()) else {
        panic!("{output}");
    };
    let start = "gentests --testclass=p.Gauge --time-limit=30 --junit-output-dir=/";
    let end = "--usethreads=true --call-timeout=1000 --junit-package-name=p --randomseed=7 --testclass=p.Other 4";
    assert!(first.starts_with(start) && first.ends_with(end), "{output}");
    assert!(
        second.ends_with(r"=^\Qjava.lang.System.exit(\E 4"),
        "{output}"
    );

    let departure = "left out, for exiting or never ending: java.lang.System.exit; the flags --randomseed=7 --testclass=p.Other";
    let record = dir.json("randoop/results_randoop_30/G_1/generation.json");
    assert_eq!(record["departures"], departure);
    dir.run("randoop", "contest_compute_metrics results_randoop_30");
    dir.run(".", "contest_transcript_single .");
    dir.run(".", "contest_score results.tmp .");
    dir.run(".", "tiltyard report .");
    let page = dir.read("report.html");
    assert!(page.contains(">departs from its usual settings<"));
}
