//! Campaigns: writing, checking, running, extending and watching them.

use std::fs;
use std::process::Stdio;

use tiltyard_supervisor::{Layer, Layers};

use tiltyard_jvm::Jdk;

use crate::killing::finished;
use crate::yard::{Yard, fields, fixture, skip, wait_until};

pub(crate) const RUN: &str = "tiltyard run --out out --oversubscribe";
const SUBJECT: &str =
    "budgets = [30]\n[[subject]]\nid = \"G\"\nbin = \"subject/classes\"\nclasses = [\"p.Gauge\"]\n";

/// With some fake entrants, and a file that names them.
pub(crate) fn campaign(tools: &[&str]) -> Yard {
    let yard = Yard::new();
    yard.write("tiltyard.toml", format!("runs = 1\n{SUBJECT}"));
    for tool in tools {
        yard.enter(tool);
        append(
            &yard,
            &format!("[[tool]]\nname = \"{tool}\"\ndir = \"{tool}\"\n"),
        );
    }
    yard
}

pub(crate) fn append(yard: &Yard, text: &str) {
    yard.write("tiltyard.toml", yard.read("tiltyard.toml") + text);
}

pub(crate) fn edit(yard: &Yard, file: &str, old: &str, new: &str) {
    assert!(yard.read(file).contains(old), "{file} has no {old}");
    yard.write(file, yard.read(file).replace(old, new));
}

pub(crate) fn refused(yard: &Yard, line: &str, messages: &[&str]) {
    let said = yard.attempt(".", line);
    assert_eq!(said.code, Some(1), "{said:?}");
    for message in messages {
        assert!(said.stderr.contains(message), "{message}: {}", said.stderr);
    }
}

pub(crate) fn table(yard: &Yard, names: &str) -> Vec<String> {
    yard.rows("out/transcript.csv")
        .iter()
        .map(|row| fields(row, names))
        .collect()
}

#[test]
fn check_names_every_problem_at_once_and_run_spends_nothing() {
    let yard = campaign(&["sound", "garbles"]);
    edit(
        &yard,
        "tiltyard.toml",
        "\"p.Gauge\"",
        "\"p.Gauge\", \"p.Guage\"",
    );
    append(
        &yard,
        "netwrok = true\n[[tool]]\nname = \"lost\"\ndir = \"suond\"\n",
    );
    let problems = [
        "tiltyard.toml, line 6: G-2: its subject has no class p.Guage; the nearest is p.Gauge",
        "line 13: unknown key `netwrok` in [[tool]]; the nearest known one is `network`",
        "/suond does not exist; the nearest is ",
        "line 12: the tool `garbles` is not fit to enter",
    ];
    fs::copy(
        fixture("entrants/unstartable"),
        yard.path("garbles/runtool"),
    )
    .unwrap();
    refused(&yard, "tiltyard check", &problems);
    refused(&yard, RUN, &problems[..3]);
    assert!(!yard.path("out/results_sound_30").exists());
}

#[test]
fn a_campaign_grows_by_the_new_work_and_refuses_changes_by_name() {
    let yard = campaign(&["sound"]);
    yard.run(".", RUN);
    let first = finished(&yard, "out");
    yard.enter("crashes");
    append(&yard, "[[tool]]\nname = \"crashes\"\ndir = \"crashes\"\n");
    append(
        &yard,
        "[[subject]]\nid = \"H\"\nbin = \"subject/classes\"\nclasses = \"p.Gauge\"\n",
    );
    edit(&yard, "tiltyard.toml", "runs = 1", "runs = 2");
    assert!(
        yard.run(".", RUN)
            .stderr
            .contains("7 run(s) made, 1 finished before")
    );
    let grown = finished(&yard, "out");
    assert!(first.iter().all(|(file, content)| grown[file] == *content));
    let status: serde_json::Value =
        serde_json::from_str(&yard.run(".", "tiltyard status out --json").stdout).unwrap();
    assert_eq!(
        ["total", "done", "failed", "left"].map(|count| status[count].as_u64()),
        [8, 8, 4, 0].map(Some)
    );
    assert_eq!(status["failures"][0]["reason"], "crash");

    let file = yard.read("tiltyard.toml");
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
        edit(&yard, "tiltyard.toml", old, new);
        refused(&yard, RUN, &[message]);
        yard.write("tiltyard.toml", &file);
    }
    yard.write("subject/classes/new.txt", "");
    edit(&yard, "crashes/runtool", "exit 3", "echo READY");
    let changes = [
        "line 6: the benchmark `G-1` has changed",
        "line 12: the tool `crashes` has changed",
    ];
    refused(&yard, RUN, &changes);
    fs::remove_file(yard.path("subject/classes/new.txt")).unwrap();
    refused(&yard, &format!("{RUN} --redo crashes/G-*"), &changes[1..]);
    refused(
        &yard,
        &format!("{RUN} --redo crashs"),
        &["the nearest that would is 'crashes'"],
    );
    assert_eq!(finished(&yard, "out"), grown);

    assert!(
        yard.run(".", &format!("{RUN} --redo ending=crash"))
            .stderr
            .contains("4 run(s) made, 4 finished")
    );
    assert_eq!(table(&yard, "ending"), ["ok"; 8]);
    assert!(
        yard.path("out/.redone/1/results_crashes_30/G-1_2/log.txt")
            .exists()
    );
}

#[test]
fn a_running_campaign_shows_its_status_and_keeps_a_second_one_out() {
    let yard = campaign(&["hangs"]);
    let mut first = yard
        .command(".", RUN)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let status = || yard.attempt(".", "tiltyard status out").stdout;
    wait_until("it generates", || {
        status().contains("generating hangs/30s/G-1_1")
    });
    assert!(status().contains("0 of 1 runs done, running"));
    refused(
        &yard,
        RUN,
        &[&format!(
            "another `tiltyard run` is at work here (process {}",
            first.id()
        )],
    );
    yard.write(
        "out/results_other_30/G-1_1/metrics/transcript.csv",
        "run\n1\n",
    );
    for chore in [
        "contest_clean_metrics .",
        "contest_switch_run out/results_other_30 1 2",
    ] {
        refused(&yard, chore, &["another `tiltyard run` is at work here"]);
    }
    assert_eq!(
        yard.read("out/results_other_30/G-1_1/metrics/transcript.csv"),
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
    let (yard, server) = (
        campaign(&["sound"]),
        std::net::TcpListener::bind("127.0.0.1:0").unwrap(),
    );
    let port = server.local_addr().unwrap().port();
    let test = format!(
        "echo 'public class T {{ @org.junit.Test public void t() throws Exception {{ new java.net.Socket(\"127.0.0.1\", {port}).close(); }} }}' >temp/testcases/T.java"
    );
    edit(&yard, "sound/runtool", "write_test", &test);
    append(
        &yard,
        "[[tool]]\nname = \"online\"\ndir = \"sound\"\nnetwork = true\n",
    );
    yard.run(".", &format!("{RUN} --jobs 1"));
    assert_eq!(table(&yard, "tool brokenTests"), ["sound 1", "online 0"]);
}

#[test]
fn a_local_project_enters_with_its_own_tests_and_suites_from_elsewhere() {
    let yard = Yard::new();
    let pom = "<project><modelVersion>4.0.0</modelVersion><groupId>p</groupId><artifactId>p</artifactId><version>1</version>
        <properties><maven.compiler.release>8</maven.compiler.release></properties>
        <build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
        <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin></plugins></build></project>";
    yard.write("gauge/pom.xml", pom);
    yard.write(
        "gauge/src/main/java/p/Gauge.java",
        fs::read(fixture("subject/p/Gauge.java")).unwrap(),
    );
    for (name, kind) in [("Hidden", "class"), ("Shape", "public abstract class")] {
        yard.write(
            &format!("gauge/src/main/java/p/{name}.java"),
            format!("package p; {kind} {name} {{ int f(int x) {{ return x > 0 ? 1 : 2; }} }}"),
        );
    }
    let test = |name: &str, claim: &str| {
        format!(
            "public class {name} {{ @org.junit.Test public void t() {{ org.junit.Assert.assertTrue({claim}); }} }}"
        )
    };
    yard.write(
        "gauge/src/test/java/GaugeTest.java",
        test("GaugeTest", "p.Gauge.twice(3) == Six.SIX"),
    );
    yard.write(
        "gauge/src/test/java/Six.java",
        "class Six { static long SIX = new java.io.File(\"src/test/resources/four\").length()
            + new java.io.File(Six.class.getResource(\"two\").getPath()).length(); }",
    );
    yard.write("gauge/src/test/resources/four", "1234");
    yard.write("gauge/src/test/java/two", "12");
    yard.write(
        "gauge/src/test/java/OtherTest.java",
        test("OtherTest", "false"),
    );
    yard.write(
        "cloud/GAUGE-1/1/T.java",
        test("T", "p.Gauge.clamp(2) + p.Gauge.twice(1) == 4"),
    );
    yard.write("cloud/GAUGE-1/1/timing.txt", "genTime=9000\n");
    yard.run(
        ".",
        "tiltyard init campaign --project gauge --min-branches 2 --runs 2",
    );
    refused(&yard, "tiltyard init campaign", &["it exists already"]);
    let written = yard.read("tiltyard.toml");
    assert!(
        written.ends_with("classes = [\n    \"p.Gauge\",  # 2 branches\n]\n"),
        "{written}"
    );

    let subject = &written[written.find("\n[[subject]]").unwrap()..];
    let tools = r#"tool = [
        { name = "people", driver = "developers", only = "{name}Test" },
        { name = "cloud", suites = "cloud/{benchmark}/{run}" },
    ]"#;
    yard.write(
        "tiltyard.toml",
        format!("runs = 2\nbudgets = 10\n{tools}{subject}"),
    );
    refused(&yard, RUN, &["line 5: ", "cloud/GAUGE-1/2 does not exist"]);
    fs::create_dir(yard.path("cloud/GAUGE-1/2")).unwrap();
    yard.run(".", RUN);
    assert_eq!(
        table(
            &yard,
            "tool run generationTime testcaseNumber brokenTests mutantsKilled"
        ),
        ["people 1 0 1 0 2", "cloud 1 9000 1 0 4", "cloud 2 0 0 0 0"]
    );
    let mut list = yard.command(".", "contest_run_benchmark_tool");
    assert_eq!(
        crate::yard::hear(list.env_remove("TILTYARD_BENCHMARKS")).stdout,
        "GAUGE-1\tp.Gauge\n"
    );
}

#[test]
fn a_jar_keeps_its_manifest_and_a_tool_of_which_nothing_compiles_is_named() {
    let yard = Yard::new();
    yard.write("manifest", "Implementation-Version: 4.5\n");
    let mut jar = std::process::Command::new(Jdk::choose(None).unwrap().home().join("bin/jar"));
    jar.args(["cfm", "gauge.jar", "manifest", "-C", "subject/classes", "."]);
    assert!(jar.current_dir(yard.path("")).status().unwrap().success());
    let class =
        |body: &str| format!("public class T {{ @org.junit.Test public void t() {{ {body}; }} }}");
    let version = "p.Gauge.class.getPackage().getImplementationVersion().length()";
    yard.write("reads/T.java", class(version));
    yard.write("lacks/T.java", class("org.assertj.Missing.call()"));
    let file = "budgets = 10
        tool = [{ name = 'reads', suites = 'reads' }, { name = 'lacks', suites = 'lacks' }]
        subject = [{ id = 'G', bin = 'gauge.jar', classes = 'p.Gauge' }]";
    yard.write("tiltyard.toml", file);

    let mut in_odd_folder = yard.command(".", RUN);
    fs::create_dir(yard.path("job:1")).unwrap();
    let said = crate::yard::hear(in_odd_folder.env("TMPDIR", yard.path("job:1")));
    assert!(
        said.stderr.contains("set TMPDIR to a folder without"),
        "{said:?}"
    );

    let said = yard.run(".", RUN).stderr;
    assert!(
        said.contains("nothing of `lacks` compiled") && !said.contains("nothing of `reads`"),
        "{said}"
    );
    assert_eq!(
        table(&yard, "tool uncompilableNumber brokenTests"),
        ["reads 0 0", "lacks 1 0"]
    );
}

#[test]
fn a_library_comes_with_its_sources_and_dependencies() {
    let yard = campaign(&[]);
    let library = "[[subject]]\nid = \"T\"\nmaven = \"org.apache.commons:commons-text:1.10.0\"\nclasses = \"org.apache.commons.text.CaseUtils\"\n";
    yard.enter("sound");
    let look = r#"[ "$class" = p.Gauge ] || [ -f "$src/org/apache/commons/text/CaseUtils.java" ] || exit 1"#;
    edit(&yard, "sound/runtool", "write_test", look);
    append(
        &yard,
        &format!("{library}[[tool]]\nname = \"sound\"\ndir = \"sound\"\n"),
    );
    // The class calls Commons Lang, and would be refused without it.
    yard.run(".", RUN);
    assert_eq!(
        table(&yard, "benchmark ending status"),
        ["G-1 ok ok", "T-1 ok ok"]
    );
    edit(&yard, "tiltyard.toml", "1.10.0", "1.10.O");
    refused(
        &yard,
        RUN,
        &[
            "line 9: Maven's repositories have no jar of",
            "the nearest version is 1.10.0",
        ],
    );
}

#[test]
fn juges_list_gives_a_campaign_its_subjects() {
    let yard = campaign(&["sound"]);
    yard.write(
        "old.list",
        "{ OLD= { src=/var/benchmarks/src bin=/var/benchmarks/classes classes=( p.Gauge ) } }",
    );
    edit(
        &yard,
        "tiltyard.toml",
        SUBJECT,
        "budgets = [30]\nbenchmarks = \"old.list\"\n",
    );
    let said = yard
        .run(".", "tiltyard check --benchmarks-root subject")
        .stdout;
    assert!(said.contains("1 class(es) load, with 5 mutants"), "{said}");
    assert!(
        said.contains("sound on OLD, tests: 1 in 1 file(s)")
            && said.contains("2 of 5 mutants killed"),
        "{said}"
    );
    assert_eq!(
        yard.attempt(".", "tiltyard check --memory 1GiB").code,
        Some(2)
    );
}

#[test]
fn a_tool_can_read_neither_other_tools_results_nor_the_faulty_version() {
    if !Layers::from_env().unwrap().has(Layer::Bubblewrap) {
        return skip("bubblewrap");
    }
    let yard = campaign(&["sound"]);
    let open = &yard.path("open");
    fs::create_dir_all(open.join("faulty/p")).unwrap();
    fs::copy(
        yard.path("subject/classes/p/Gauge.class"),
        open.join("faulty/p/Gauge.class"),
    )
    .unwrap();
    edit(
        &yard,
        "sound/runtool",
        "write_test",
        &format!("find '{open}' -type f >&2; echo searched >&2"),
    );
    edit(
        &yard,
        "tiltyard.toml",
        "bin =",
        &format!("faulty = ['{open}/faulty']\nbin ="),
    );
    append(&yard, "[[tool]]\nname = \"twin\"\ndir = \"sound\"\n");
    let said = crate::yard::hear(
        yard.command(".", "tiltyard run --oversubscribe --jobs 1 --out")
            .arg(open),
    );
    assert_eq!(said.code, Some(0), "{said:?}");
    for tool in ["sound", "twin"] {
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
    let yard = campaign(&["persists"]);
    let twin = "[[subject]]\nid = \"H\"\nbin = \"subject/classes\"\nclasses = \"p.Gauge\"\n";
    append(
        &yard,
        &format!("multi_class = true\n{twin}[measure]\nskip_mutation = true\n"),
    );
    edit(&yard, "tiltyard.toml", "bin =", "src = \".\"\nbin =");
    yard.run(".", &format!("{RUN} --weight-mutants 0"));
    assert_eq!(
        yard.json("out/results_persists_30/H-1_1/generation.json")["classes_in_process"],
        2
    );
    assert_eq!(table(&yard, "status mutantsKilled"), ["ok ?"; 2]);
}

#[test]
fn a_tool_that_is_edited_while_it_runs_stops_the_campaign() {
    let yard = campaign(&["sleeps"]);
    yard.write("sleeps/seconds", "0 3");
    let harness = yard
        .command(".", RUN)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("the campaign is frozen", || {
        yard.path("out/manifest.json").exists()
    });
    yard.write("sleeps/patch", "");
    let said = String::from_utf8(harness.wait_with_output().unwrap().stderr).unwrap();
    assert!(
        said.contains("`sleeps` was changed while the campaign ran"),
        "{said}"
    );
}
