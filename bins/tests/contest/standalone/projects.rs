//! Real Maven and Gradle builds of several modules, none of which is installed.

use super::counts;
use crate::test_dir::{TestDir, junit_test, skip};

const BOTH: [&str; 2] = [
    "app.Double tests 2 1 1 0 lines 1/2 mutants 1/1/1",
    "p.Gauge tests 1 1 1 0 lines 2/5 mutants 2/3/5",
];

/// The modules `core` and `app`, which needs `core`, and `bare`, which has no tests.
fn sources() -> TestDir {
    let dir = TestDir::empty();
    dir.copy_fixture("subject/p/Gauge.java", "core/src/main/java/p/Gauge.java");
    dir.write(
        "core/src/test/java/GaugeTest.java",
        junit_test("GaugeTest", "p.Gauge.clamp(5) == 5"),
    );
    dir.write(
        "bare/src/main/java/Bare.java",
        "class Bare { int one() { return 1; } }",
    );
    dir.write("app/src/main/java/app/Double.java", "package app; public class Double {\n public static int of(int x) { return p.Gauge.twice(x); } }");
    dir.write("app/src/test/resources/three.txt", "333");
    let claim = "app.Double.of((int) new java.io.File(\"src/test/resources/three.txt\").length()) == 6 \
        && getClass().getResource(\"/three.txt\") != null && Integer.getInteger(\"one\") + Integer.getInteger(\"two\") == 3";
    dir.write(
        "app/src/test/java/DoubleTest.java",
        junit_test("DoubleTest", claim),
    );
    dir.write(
        "app/src/test/java/BadTest.java",
        junit_test("BadTest", "nothing"),
    );
    dir.write(
        "app/src/test/java/SlowTest.java",
        junit_test("SlowTest", "false"),
    );
    dir
}

fn pom(name: &str, rest: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><artifactId>{name}</artifactId>{rest}</project>"
    )
}

#[test]
fn a_maven_build_is_measured_whole_or_from_one_module_and_its_error_is_shown() {
    let dir = sources();
    let own = "<groupId>never.installed</groupId><version>1</version>";
    let plugin = |name, version, rest| {
        format!(
            "<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version>{rest}</plugin>"
        )
    };
    let plugins = [
        plugin("resources", "3.3.1", ""),
        plugin(
            "compiler",
            "3.13.0",
            "<configuration><release>8</release></configuration>",
        ),
        plugin(
            "surefire",
            "3.5.3",
            "<configuration><excludes><exclude>**/Slow*</exclude></excludes>\
            <argLine>@{argLine} -Xmx1g -Done=1</argLine><systemPropertyVariables><two>2</two></systemPropertyVariables></configuration>",
        ),
    ];
    let modules =
        "<modules><module>app</module><module>core</module><module>bare</module></modules>";
    dir.write(
        "pom.xml",
        pom(
            "all",
            &format!(
                "{own}<packaging>pom</packaging>{modules}<build><plugins>{}</plugins></build>",
                plugins.concat()
            ),
        ),
    );
    let parent = format!("<parent>{own}<artifactId>all</artifactId></parent>");
    dir.write("core/pom.xml", pom("core", &parent));
    dir.write("bare/pom.xml", pom("bare", &parent));
    let needs_core = format!(
        "<dependencies><dependency>{own}<artifactId>core</artifactId></dependency></dependencies>"
    );
    dir.write("app/pom.xml", pom("app", &(parent + &needs_core)));

    let mut found = counts(&dir.run(".", "tiltyard measure --json"));
    found.sort();
    assert_eq!(found, BOTH);
    let again = dir.run(".", "tiltyard measure");
    again.assert_stdout("bare: no tests, so its classes are not measured");
    again.assert_stderr("2 suite(s) had not changed");
    assert!(!again.stderr.contains("building"), "{again:?}");
    assert_eq!(
        counts(&dir.run("app", "tiltyard measure --json")),
        BOTH[..1]
    );

    dir.edit("core/src/main/java/p/Gauge.java", "x + x", "x + y");
    dir.try_run("app", "tiltyard measure").assert_refused(&[
        "Maven could not build",
        "Gauge.java:[6,16] cannot find symbol",
    ]);
}

#[test]
fn a_gradle_build_is_measured_and_its_error_is_shown() {
    if tiltyard_files::find_on_path("gradle").is_none() {
        return skip("gradle");
    }
    let dir = sources();
    dir.write("settings.gradle", "include 'app', 'core', 'bare'");
    dir.write(
        "build.gradle",
        "subprojects { apply plugin: 'java'; test { exclude '**/Slow*'; jvmArgs '-Done=1'; systemProperty 'two', 2 } }\n\
        project(':app') { dependencies { implementation project(':core') } }",
    );
    assert_eq!(counts(&dir.run(".", "tiltyard measure --json")), BOTH);
    assert!(dir.path("build/tiltyard/report.html").exists());

    dir.edit("core/src/main/java/p/Gauge.java", "x + x", "x + y");
    dir.refuses(
        "tiltyard measure",
        &[
            "Gradle could not build",
            "Gauge.java:6: error: cannot find symbol",
        ],
    );
}
