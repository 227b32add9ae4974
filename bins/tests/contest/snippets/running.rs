//! `snippets run`.

use tiltyard_supervisor::{Layer, Layers};

use super::{branching, container, table};
use crate::test_dir::{TestDir, output_of};

const RUN: &str = "tiltyard snippets run Mine --tool fickle --out out --budget 4 --oversubscribe --jobs 2 --test-limit 2";
const FIRST: &str = "mine___fickle___run-01-4sec";

/// A tool that does what the name of its snippet says.
const MISBEHAVING_TOOL: &str = r#"
    src=$1 out=$2 data=$3 here=$4
    case $(sed -n 's/^method=//p' "$src/snippet.properties") in
      covered) printf '[4711]\n[0]\n' > "$out/inputs.jsonl"
        cp -r "$src/.." "$data/seen"
        cat "$here"/Mine/*/p/* "$here"/out/*/*.json > "$data/peeked" || : ;;
      partly) printf '[0]\n["7"]\n[{"java": "nonsense"}]\n' > "$out/inputs.jsonl" ;;
      none) : > "$out/inputs.jsonl" ;;
      junit) echo 'public class T { @org.junit.Test public void t() { p.A1_Plain.junit(7); throw new Error(); } }' > "$out/T.java" ;;
      crashes) echo 'no solver' >&2; exit 3 ;;
      hangs) echo 'Unsupported: but killed first'; sleep 60 ;;
      starves) echo 'java.lang.OutOfMemoryError'; exit 1 ;;
      marked) : > "$data/UNSUPPORTED" ;;
      says) echo 'Unsupported: DADD'; exit 1 ;;
      unruly|forked) printf '[1]\n[2]\n[3]\n[4]\n' > "$out/inputs.jsonl" ;;
      infinite) echo '[]' > "$out/inputs.jsonl" ;;
    esac"#;

const UNRULY: &str = "
    @SetteRequiredStatementCoverage(0) public static void infinite() { while (true) Thread.yield(); }
    @SetteRequiredStatementCoverage(100) public static int unruly(int x) throws Exception {
      if (x == 1)
        for (int i = 0; ; i++) Thread.sleep(10);
      if (x == 2)
        System.exit(x > 0 ? 0 : 1);
      if (x == 3)
        new java.util.Timer();
      return 0;
    }";

fn plain(secret: i32) -> String {
    let others = "partly crashes hangs starves marked says".split(' ');
    let others = String::from_iter(others.map(|name| branching(name, "100", 1234)));
    let helper = "@SetteNotSnippet public static void helper() {} private static void unused() {}";
    let own = [
        ("covered", "100", secret),
        ("junit", "66", 7),
        ("none", "66", 1),
    ];
    String::from_iter(own.map(|(name, required, secret)| branching(name, required, secret)))
        + &others
        + helper
}

#[test]
fn a_real_process_gets_each_verdict_and_a_run_goes_on_like_a_campaign() {
    let dir = TestDir::new();
    container(&dir, "A1_Plain", "", &plain(4711));
    container(&dir, "A2_Unruly", "", UNRULY);
    let answer = "package p; class Answers { int covered = 31337; }";
    for folder in ["snippet-input-src", "solutions"] {
        dir.write(&format!("Mine/{folder}/p/Answers.java"), answer);
    }
    std::os::unix::fs::symlink("nowhere", dir.path("Mine/snippet-src/p/.#A1_Plain.java")).unwrap();
    let modern = ", requiredJavaVersion = JavaVersion.JAVA_25";
    container(&dir, "A3_Modern", modern, &branching("tooNew", "100", 0));
    // Its second line needs a JVM that has seen an earlier test.
    let counting =
        branching("forked", "100", 1).replace("x == 1", "calls++ > 0") + "static int calls;";
    container(&dir, "A4_Fork", ", forkDuringEvaluation = true", &counting);
    dir.script("fickle.sh", MISBEHAVING_TOOL);
    let tool = "[[tool]]\nname = 'fickle'\ngenerate = '{here}/fickle.sh {src} {out} {data} {here}'
        max_java = 11\nunsupported = '^Unsupported: '";
    dir.write("tiltyard.toml", tool);

    let said = dir.run(".", RUN);
    dir.write("open.toml", format!("{tool}\ndir = '.'"));
    let open = dir.try_run(
        ".",
        &format!(
            "{} --campaign open.toml",
            RUN.replace("--out out", "--out open")
        ),
    );
    assert!(open.stderr.contains("could read the answers"), "{open:?}");
    assert_eq!(
        table(&dir, FIRST, "Snippet Status Coverage Size"),
        [
            "A1_covered C 100.00 2",
            "A1_crashes EX",
            "A1_hangs T/M",
            "A1_junit C 66.67 1",
            "A1_marked N/A",
            "A1_none C 66.67 1",
            "A1_partly NC 66.67 2",
            "A1_says N/A",
            "A1_starves T/M",
            "A2_infinite C 0.00 1",
            "A2_unruly C 100.00 4",
            "A3_tooNew N/A",
            "A4_forked NC 66.67 4",
        ],
        "{said:?}"
    );
    let times = table(&dir, FIRST, "Duration");
    assert!(
        times[2].parse::<u32>().unwrap() >= 8000 && times[11].is_empty(),
        "{times:?}"
    );
    assert!(said.stderr.contains("A1_crashes: EX: "), "{said:?}");
    assert_eq!(dir.processes(), [""; 0]);
    let map = dir.read("out/features.html");
    for part in [
        "inputs.jsonl, line 2: &quot;7&quot; is no int",
        "InputLine3Test.java does not compile",
        "it had not ended after 2s",
        "class=\"missed\" data-line=\"23\">            return 1;",
    ] {
        assert!(map.contains(part), "{part}");
    }
    sees_one_snippet_only(&dir);

    // A second repetition of one snippet; the first is not made again.
    let record = format!("out/{FIRST}/A1_crashes/generation.json");
    let stamp = || dir.path(&record).metadata().unwrap().modified().unwrap();
    let before = stamp();
    let said = dir.run(
        ".",
        &format!("{RUN} --runs 2 --filter A1_(crashes|says) --redo verdict=N/A"),
    );
    assert!(
        said.stderr.contains("3 run(s) judged, 1 finished before"),
        "{said:?}"
    );
    assert_eq!((stamp(), table(&dir, FIRST, "Status").len()), (before, 13));
    assert_eq!(
        table(&dir, "mine___fickle___run-02-4sec", "Status"),
        ["EX", "N/A"]
    );
    assert!(
        dir.path(&format!("out/.redone/1/{FIRST}/A1_says/log.txt"))
            .exists()
    );

    // Its neighbours' lines move, but only one snippet has changed.
    container(&dir, "A1_Plain", "", &format!("\n{}", plain(4712)));
    let said = dir.try_run(".", RUN);
    let part = "A1_covered: the snippet, or a class that it sees, has changed; use another --out, or --redo A1_covered";
    assert!(
        said.stderr.contains("error: 1 finished run(s)") && said.stderr.contains(part),
        "{said:?}"
    );

    let said = dir.try_run(".", &format!("{RUN} --env A=b"));
    assert!(
        said.code == Some(2) && said.stderr.contains("--env does not go with"),
        "{said:?}"
    );
}

fn sees_one_snippet_only(dir: &TestDir) {
    let data = format!("out/{FIRST}/A1_covered/temp/data");
    let mut seen = String::new();
    for file in walkdir::WalkDir::new(dir.path(&format!("{data}/seen")))
        .into_iter()
        .flatten()
    {
        seen += &file.file_name().to_string_lossy();
        seen += &String::from_utf8_lossy(&std::fs::read(file.path()).unwrap_or_default());
    }
    for part in [
        "A1_Plain.class",
        "x == 4711",
        "void helper",
        "parameters=int\n",
    ] {
        assert!(seen.contains(part), "{part}: {seen}");
    }
    for part in [
        "ette", "crashes", "1234", "unused", "Unruly", "31337", "Answers",
    ] {
        assert!(!seen.contains(part), "{part}: {seen}");
    }
    if Layers::from_env().unwrap().has(Layer::Landlock) {
        assert_eq!(dir.read(&format!("{data}/peeked")), "");
    } else {
        crate::test_dir::skip("Landlock, for the part on what a tool can read");
    }
}

#[test]
fn the_baseline_needs_no_set_up_and_native_snippets_are_skipped_without_a_compiler() {
    let dir = TestDir::new();
    container(&dir, "A1_Plain", "", &branching("zero", "100", 0));
    let call = "@SetteRequiredStatementCoverage(100) public static void call() { Gear.turn(); }";
    container(&dir, "N1_Native", "", call);
    let gear = "package p; class Gear { static native void turn(); }";
    dir.write("Mine/snippet-src/p/Gear.java", gear);
    dir.write("Mine/snippet-lib-src/gear.c", "");
    let line = "tiltyard snippets run Mine --tool baseline --out out --budget 6 --oversubscribe";
    let said = output_of(dir.command(".", line).env("CC", "no-such-cc"));
    let reason = "1 snippet(s) of N1 are skipped: native code needs a C compiler";
    assert!(
        said.code == Some(0) && said.stderr.contains(reason),
        "{said:?}"
    );
    let rows = table(
        &dir,
        "mine___baseline___run-01-6sec",
        "Snippet Tool Status Run",
    );
    assert_eq!(rows, ["A1_zero baseline C run-01-6sec"]);
}
