//! A tool that measures its tests while it generates.

use serde_json::json;

use crate::drivers::{campaign, measured};
use crate::test_dir::{RUN, succeed};

const TOOL: &str = r#"
cat > temp/testcases/T.java <<END
import org.junit.*; public class T {
  @Test public void twice() { Assert.assertEquals(6, p.Gauge.twice(Three.VALUE)); }
  @Test public void reaches() { p.Gauge.clamp(5); }
  @Test public void wrong() { Assert.fail("no"); }
  @Test public void cores() { Assert.assertEquals($(nproc), Runtime.getRuntime().availableProcessors()); } }
END
"$TILTYARD_FEEDBACK" > temp/data/first.json
echo 'public class Reads { @org.junit.Test public void a() throws Exception { new java.io.FileReader("OUT/.inputs/benchmarks.json"); } }' > Reads.java
"$TILTYARD_FEEDBACK" Reads.java > temp/data/results.json
mkdir draft; printf 'class Bad {\n@org.junit.Test public void a() { no(); } }' > draft/Bad.java
"$TILTYARD_FEEDBACK" draft/Bad.java > temp/data/second.json
echo 'public class Hangs { @org.junit.Test public void a() { while (true); } }' > draft/Hangs.java
"$TILTYARD_FEEDBACK" draft/Hangs.java > /dev/null 2>&1 &
"#;

#[test]
fn a_tool_is_told_what_it_missed_and_of_mutants_only_if_it_sees_them() {
    let tools = "[measure]\ntest_limit = 600
        [[tool]]\nname = 'blind'\ndir = 'tool'\ngenerate = './generate'\nclasspath = 'tool/lib'\nmounts = ['.']\nfeedback = true
        [[tool]]\nname = 'plain'\ngenerate = ['sh', '-c', 'test -z \"$TILTYARD_FEEDBACK\"']\n";
    // The second round has no mounts, and so another way to the tool's temporary folder.
    for (more, layers) in [
        ("", None),
        ("\nsees_mutants = true", Some("keeper,landlock,seccomp")),
    ] {
        let dir = campaign(
            200,
            &tools.replace("feedback = true", &format!("feedback = true{more}")),
        );
        dir.script(
            "tool/generate",
            &TOOL.replace("OUT", dir.path("out").as_str()),
        );
        dir.write(
            "Three.java",
            "public class Three { public static int VALUE = 3; }",
        );
        dir.jdk("javac --release 8 -d tool/lib Three.java");
        succeed(
            dir.command(".", RUN)
                .envs(layers.map(|it| ("TILTYARD_LAYERS", it))),
        );

        let run = "out/results_blind_200/G-1_1";
        let first = dir.json(&format!("{run}/temp/data/first.json"));
        assert_eq!(
            first["failures"],
            json!([{"test": "T#wrong", "message": "java.lang.AssertionError: no"}])
        );
        assert_eq!(first["missed_lines"], json!([4, 11]));
        assert_eq!(
            first["missed_branches"],
            json!([{"line": 10, "missed": 1, "total": 2}])
        );
        let surviving = first["surviving_mutants"].as_array();
        let lines =
            surviving.map(|all| Vec::from_iter(all.iter().map(|it| it["line"].as_u64().unwrap())));
        assert_eq!(lines, layers.map(|_| vec![10, 10, 13]));
        assert_eq!(first.to_string().contains("mutant"), layers.is_some());
        let error = &dir.json(&format!("{run}/temp/data/second.json"))["compiler_errors"][0];
        assert_eq!(
            [&error["file"], &error["line"]],
            [&json!("Bad.java"), &json!(2)]
        );

        let results = dir.json(&format!("{run}/temp/data/results.json"));
        assert_eq!(
            [&results["compiled"], &results["passed"]],
            [1, 0],
            "{results}"
        );

        let record = dir.json(&format!("{run}/generation.json"));
        assert!(
            matches!(record["usage"]["feedback_calls"].as_u64(), Some(3 | 4)),
            "{record}"
        );
        assert_eq!(
            measured(&dir, "results_blind_200/G-1_1", "ending mutantsKilled"),
            "ok 2"
        );
        assert_eq!(measured(&dir, "results_plain_200/G-1_1", "ending"), "ok");
        assert!(dir.read("out/report.html").contains("gets feedback"));
    }
}
