//! Campaigns: writing, checking, running, extending and watching them.

use std::fs;
use std::process::Stdio;

use tiltyard_supervisor::{Layer, Layers};

use crate::killing::finished;
use crate::test_dir::{RUN, TestDir, junit_test, output_of, skip, succeed, wait_until};

const SUBJECT: &str =
    "budgets = [30]\n[[subject]]\nid = \"G\"\nbin = \"subject/classes\"\nclasses = [\"p.Gauge\"]\n";

/// A folder with these fake tools, and a campaign file that names them.
pub(crate) fn campaign_of(tools: &[&str]) -> TestDir {
    let dir = TestDir::new();
    dir.write("tiltyard.toml", format!("runs = 1\n{SUBJECT}"));
    for tool in tools {
        dir.add_tool(tool);
        dir.append(&format!("[[tool]]\nname = \"{tool}\"\ndir = \"{tool}\"\n"));
    }
    dir
}

#[test]
fn check_names_every_problem_at_once_and_run_spends_nothing() {
    let dir = campaign_of(&["good", "uncompilable"]);
    dir.edit("tiltyard.toml", "\"p.Gauge\"", "\"p.Gauge\", \"p.Guage\"");
    dir.append("netwrok = true\n[[tool]]\nname = \"lost\"\ndir = \"goood\"\n");
    let problems = [
        "tiltyard.toml, line 6: G-2: its subject has no class p.Guage; the nearest is p.Gauge",
        "line 13: unknown key `netwrok` in [[tool]]; the nearest known one is `network`",
        "/goood does not exist; the nearest is ",
        "line 12: the tool `uncompilable` is not fit to enter",
    ];
    dir.edit(
        "uncompilable/runtool",
        "#!/bin/sh",
        "#!/no/such/interpreter",
    );
    dir.refuses("tiltyard check", &problems);
    dir.refuses(RUN, &problems[..3]);
    assert!(!dir.path("out/results_good_30").exists());
}

#[test]
fn a_campaign_grows_by_the_new_work_and_refuses_changes_by_name() {
    let dir = campaign_of(&["good"]);
    dir.run(".", RUN);
    let first = finished(&dir, "out");
    dir.add_tool("crashes");
    dir.append("[[tool]]\nname = \"crashes\"\ndir = \"crashes\"\n");
    dir.append("[[subject]]\nid = \"H\"\nbin = \"subject/classes\"\nclasses = \"p.Gauge\"\n");
    dir.edit("tiltyard.toml", "runs = 1", "runs = 2");
    dir.run(".", RUN)
        .assert_stderr("7 run(s) made, 1 finished before");
    let grown = finished(&dir, "out");
    assert!(first.iter().all(|(file, content)| grown[file] == *content));
    let status = dir.status();
    assert_eq!(
        ["total", "done", "failed", "left"].map(|count| status[count].as_u64()),
        [8, 8, 4, 0].map(Some)
    );
    assert_eq!(status["failures"][0]["reason"], "crash");

    let file = dir.read("tiltyard.toml");
    for (old, new, message) in [
        ("runs = 2", "runs = 1", "run 2 is made already"),
        ("runs = 2", "runs = 2\nseed = 5", "`seed` was 1, and is 5"),
        (
            "runs = 2",
            "runs = 2\nmeasure.nested = true",
            "`nested` was false, and is true",
        ),
        ("[30]", "[31]", "the budget 30 has runs"),
        (
            "id = \"H\"",
            "id = \"I\"",
            "the benchmark `H-1` has runs, and is no longer in the file",
        ),
    ] {
        dir.edit("tiltyard.toml", old, new);
        dir.refuses(RUN, &[message]);
        dir.write("tiltyard.toml", &file);
    }
    dir.write("subject/classes/new.txt", "");
    dir.edit("crashes/runtool", "exit 3", "echo READY");
    let changes = [
        "line 6: the benchmark `G-1` has changed",
        "line 12: the tool `crashes` has changed",
    ];
    dir.refuses(RUN, &changes);
    dir.remove("subject/classes/new.txt");
    dir.refuses(&format!("{RUN} --redo crashes/G-*"), &changes[1..]);
    dir.refuses(
        &format!("{RUN} --redo crashs"),
        &["the nearest that would is 'crashes'"],
    );
    assert_eq!(finished(&dir, "out"), grown);

    dir.run(".", &format!("{RUN} --redo ending=crash"))
        .assert_stderr("4 run(s) made, 4 finished");
    assert_eq!(dir.table("out/transcript.csv", "ending"), ["ok"; 8]);
    assert!(
        dir.path("out/.redone/1/results_crashes_30/G-1_2/log.txt")
            .exists()
    );
}

#[test]
fn a_running_campaign_shows_its_status_and_keeps_a_second_one_out() {
    let dir = campaign_of(&["hangs"]);
    let mut first = dir.command(".", RUN).stderr(Stdio::null()).spawn().unwrap();
    let status = || dir.try_run(".", "tiltyard status out").stdout;
    wait_until("it generates", || {
        status().contains("generating hangs/30s/G-1_1")
    });
    assert!(status().contains("0 of 1 runs done, running"));
    dir.refuses(
        RUN,
        &[&format!(
            "another Tiltyard is at work here (process {}",
            first.id()
        )],
    );
    dir.write(
        "out/results_other_30/G-1_1/metrics/transcript.csv",
        "run\n1\n",
    );
    for step in [
        "contest_clean_metrics .",
        "contest_switch_run out/results_other_30 1 2",
    ] {
        dir.refuses(step, &["another Tiltyard is at work here"]);
    }
    assert_eq!(
        dir.read("out/results_other_30/G-1_1/metrics/transcript.csv"),
        "run\n1\n"
    );
    first.kill().unwrap();
    first.wait().unwrap();
    wait_until("it shows as stopped", || status().contains("stopped"));
    assert!(!status().contains("generating"));
}

#[test]
fn only_a_tool_with_the_network_has_tests_with_it() {
    if !Layers::from_env().unwrap().has(Layer::Bubblewrap) {
        return skip("bubblewrap");
    }
    let dir = campaign_of(&["good"]);
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let test = format!(
        "echo 'public class T {{ @org.junit.Test public void t() throws Exception {{ new java.net.Socket(\"127.0.0.1\", {port}).close(); }} }}' >temp/testcases/T.java"
    );
    dir.edit("good/runtool", "write_test", &test);
    dir.append("[[tool]]\nname = \"online\"\ndir = \"good\"\nnetwork = true\n");
    dir.run(".", &format!("{RUN} --jobs 1"));
    assert_eq!(
        dir.table("out/transcript.csv", "tool brokenTests"),
        ["good 1", "online 0"]
    );
}

#[test]
fn a_local_project_enters_with_its_own_tests_and_suites_from_elsewhere() {
    let dir = TestDir::new();
    let pom = "<project><modelVersion>4.0.0</modelVersion><groupId>p</groupId><artifactId>p</artifactId><version>1</version>
        <properties><maven.compiler.release>8</maven.compiler.release></properties>
        <build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
        <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin></plugins></build></project>";
    dir.write("gauge/pom.xml", pom);
    dir.copy_fixture("subject/p/Gauge.java", "gauge/src/main/java/p/Gauge.java");
    for (name, kind) in [("Hidden", "class"), ("Shape", "public abstract class")] {
        dir.write(
            &format!("gauge/src/main/java/p/{name}.java"),
            format!("package p; {kind} {name} {{ int f(int x) {{ return x > 0 ? 1 : 2; }} }}"),
        );
    }
    dir.write(
        "gauge/src/test/java/GaugeTest.java",
        junit_test("GaugeTest", "p.Gauge.twice(3) == Six.SIX"),
    );
    dir.write(
        "gauge/src/test/java/Six.java",
        "class Six { static long SIX = new java.io.File(\"src/test/resources/four\").length()
            + new java.io.File(Six.class.getResource(\"two\").getPath()).length(); }",
    );
    dir.write("gauge/src/test/resources/four", "1234");
    dir.write("gauge/src/test/java/two", "12");
    dir.write(
        "gauge/src/test/java/OtherTest.java",
        junit_test("OtherTest", "false"),
    );
    dir.write(
        "cloud/GAUGE-1/1/T.java",
        junit_test("T", "p.Gauge.clamp(2) + p.Gauge.twice(1) == 4"),
    );
    dir.write("cloud/GAUGE-1/1/timing.txt", "genTime=9000\n");
    dir.run(
        ".",
        "tiltyard init campaign --project gauge --min-branches 2 --runs 2",
    );
    dir.refuses("tiltyard init campaign", &["it exists already"]);
    let written = dir.read("tiltyard.toml");
    assert!(
        written.ends_with("classes = [\n    \"p.Gauge\",  # 2 branches\n]\n"),
        "{written}"
    );

    let subject = &written[written.find("\n[[subject]]").unwrap()..];
    let tools = r#"tool = [
        { name = "people", driver = "developers", only = "{name}Test" },
        { name = "cloud", suites = "cloud/{benchmark}/{run}" },
    ]"#;
    dir.write(
        "tiltyard.toml",
        format!("runs = 2\nbudgets = 10\n{tools}{subject}"),
    );
    dir.refuses(RUN, &["line 5: ", "cloud/GAUGE-1/2 does not exist"]);
    fs::create_dir(dir.path("cloud/GAUGE-1/2")).unwrap();
    dir.run(".", RUN);
    assert_eq!(
        dir.table(
            "out/transcript.csv",
            "tool run generationTime testcaseNumber brokenTests mutantsKilled"
        ),
        ["people 1 0 1 0 2", "cloud 1 9000 1 0 4", "cloud 2 0 0 0 0"]
    );
    let mut list = dir.command(".", "contest_run_benchmark_tool");
    assert_eq!(
        output_of(list.env_remove("TILTYARD_BENCHMARKS")).stdout,
        "GAUGE-1\tp.Gauge\n"
    );
}

#[test]
fn a_jar_keeps_its_manifest_and_a_tool_of_which_nothing_compiles_is_named() {
    let dir = TestDir::new();
    dir.write("manifest", "Implementation-Version: 4.5\n");
    dir.jdk("jar cfm gauge.jar manifest -C subject/classes .");
    let class =
        |body: &str| format!("public class T {{ @org.junit.Test public void t() {{ {body}; }} }}");
    let version = "p.Gauge.class.getPackage().getImplementationVersion().length()";
    dir.write("reads/T.java", class(version));
    dir.write("lacks/T.java", class("org.assertj.Missing.call()"));
    let file = "budgets = 10
        tool = [{ name = 'reads', suites = 'reads' }, { name = 'lacks', suites = 'lacks' }]
        subject = [{ id = 'G', bin = 'gauge.jar', classes = 'p.Gauge' }]";
    dir.write("tiltyard.toml", file);

    let mut in_odd_folder = dir.command(".", RUN);
    fs::create_dir(dir.path("job:1")).unwrap();
    let output = output_of(in_odd_folder.env("TMPDIR", dir.path("job:1")));
    output.assert_stderr("set TMPDIR to a folder without");

    let output = dir.run(".", RUN).stderr;
    assert!(
        output.contains("nothing of `lacks` compiled") && !output.contains("nothing of `reads`"),
        "{output}"
    );
    assert_eq!(
        dir.table("out/transcript.csv", "tool uncompilableNumber brokenTests"),
        ["reads 0 0", "lacks 1 0"]
    );
}

#[test]
fn a_multi_release_jar_runs_its_classes_for_the_jdk_and_a_coordinate_may_have_a_classifier() {
    let dir = TestDir::new();
    for (release, folder) in [(8, "subject/classes"), (9, "nine")] {
        let source = format!(
            "package p; public class Release {{ public static int of() {{ return {release}; }} }}"
        );
        dir.write("Release.java", source);
        dir.jdk(&format!(
            "javac --release {release} -d {folder} Release.java"
        ));
    }
    dir.jdk("jar --create --file gauge.jar -C subject/classes . --release 9 -C nine .");
    let test = "public class T {
        @org.junit.Test public void newer() { org.junit.Assert.assertEquals(9, p.Release.of()); }
        @org.junit.Test public void classified() { org.jacoco.agent.rt.RT.class.getName(); } }";
    dir.write("tests/T.java", test);
    let file = "budgets = 10
        tool = [{ name = 't', suites = 'tests', dependencies = 'org.jacoco:org.jacoco.agent:0.8.13:runtime' }]
        subject = [{ id = 'G', bin = 'gauge.jar', classes = 'p.Gauge' }]";
    dir.write("tiltyard.toml", file);
    dir.run(".", RUN);
    assert_eq!(
        dir.table(
            "out/transcript.csv",
            "testcaseNumber uncompilableNumber brokenTests"
        ),
        ["2 0 0"]
    );
}

#[test]
fn a_library_comes_with_its_sources_and_dependencies() {
    let dir = campaign_of(&[]);
    let library = "[[subject]]\nid = \"T\"\nmaven = \"org.apache.commons:commons-text:1.10.0\"\nclasses = \"org.apache.commons.text.CaseUtils\"\n";
    dir.add_tool("good");
    let look = r#"[ "$class" = p.Gauge ] || [ -f "$src/org/apache/commons/text/CaseUtils.java" ] || exit 1"#;
    dir.edit("good/runtool", "write_test", look);
    dir.append(&format!(
        "{library}[[tool]]\nname = \"good\"\ndir = \"good\"\n"
    ));
    // The class calls Commons Lang, and would be refused without it.
    dir.run(".", RUN);
    assert_eq!(
        dir.table("out/transcript.csv", "benchmark ending status"),
        ["G-1 ok ok", "T-1 ok ok"]
    );
    dir.edit("tiltyard.toml", "1.10.0", "1.10.O");
    dir.refuses(
        RUN,
        &[
            "line 9: Maven's repositories have no jar of",
            "the nearest version is 1.10.0",
        ],
    );
}

#[test]
fn juges_list_gives_a_campaign_its_subjects() {
    let dir = campaign_of(&["good"]);
    dir.write(
        "old.list",
        "{ OLD= { src=/var/benchmarks/src bin=/var/benchmarks/classes classes=( p.Gauge ) } }",
    );
    dir.edit(
        "tiltyard.toml",
        SUBJECT,
        "budgets = [30]\nbenchmarks = \"old.list\"\n",
    );
    let output = dir
        .run(".", "tiltyard check --benchmarks-root subject")
        .stdout;
    assert!(
        output.contains("1 class(es) load, with 5 mutants"),
        "{output}"
    );
    assert!(
        output.contains("good on OLD, tests: 1 in 1 file(s)")
            && output.contains("2 of 5 mutants killed"),
        "{output}"
    );
    assert_eq!(
        dir.try_run(".", "tiltyard check --memory 1GiB").code,
        Some(2)
    );
}

#[test]
fn a_tool_can_read_neither_other_tools_results_nor_the_faulty_version() {
    if !Layers::from_env().unwrap().has(Layer::Bubblewrap) {
        return skip("bubblewrap");
    }
    let dir = campaign_of(&["good"]);
    let open = &dir.path("open");
    dir.copy("subject/classes", "open/faulty");
    dir.edit(
        "good/runtool",
        "write_test",
        &format!("find '{open}' -type f >&2; echo searched >&2"),
    );
    dir.edit(
        "tiltyard.toml",
        "bin =",
        &format!("faulty = ['{open}/faulty']\nbin ="),
    );
    dir.append("[[tool]]\nname = \"twin\"\ndir = \"good\"\n");
    succeed(
        dir.command(".", "tiltyard run --oversubscribe --jobs 1 --out")
            .arg(open),
    );
    for tool in ["good", "twin"] {
        let seen =
            fs::read_to_string(open.join(format!("results_{tool}_30/G-1_1/log_detailed.txt")))
                .unwrap();
        assert!(
            seen.contains("searched") && !seen.contains("G-1_1") && !seen.contains("Gauge"),
            "{seen}"
        );
    }
}

#[test]
fn one_process_can_get_all_classes_and_the_results_can_lie_among_the_sources() {
    let dir = campaign_of(&["multi-class"]);
    let twin = "[[subject]]\nid = \"H\"\nbin = \"subject/classes\"\nclasses = \"p.Gauge\"\n";
    dir.append(&format!(
        "multi_class = true\n{twin}[measure]\nskip_mutation = true\n"
    ));
    dir.edit("tiltyard.toml", "bin =", "src = \".\"\nbin =");
    dir.run(".", &format!("{RUN} --weight-mutants 0"));
    assert_eq!(
        dir.json("out/results_multi-class_30/H-1_1/generation.json")["classes_in_process"],
        2
    );
    assert_eq!(
        dir.table("out/transcript.csv", "status mutantsKilled"),
        ["ok ?"; 2]
    );
}

#[test]
fn a_tool_that_is_edited_while_it_runs_stops_the_campaign() {
    let dir = campaign_of(&["sleeps"]);
    dir.write("sleeps/seconds", "0 3");
    let harness = dir
        .command(".", RUN)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("the campaign is frozen", || {
        dir.path("out/manifest.json").exists()
    });
    dir.write("sleeps/patch", "");
    let output = String::from_utf8(harness.wait_with_output().unwrap().stderr).unwrap();
    assert!(
        output.contains("`sleeps` was changed while the campaign ran"),
        "{output}"
    );
}
