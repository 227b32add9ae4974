//! `tiltyard doctor`.

use serde_json::Value;

use crate::test_dir::{TestDir, output_of};

#[test]
fn the_doctor_passes_this_machine_and_names_what_a_bare_one_lacks() {
    let dir = TestDir::new();
    let output = dir.run(".", "tiltyard doctor");
    output.assert_stdout("ok     Maven       Apache Maven 3");

    let mut bare = dir.command(".", "tiltyard doctor --json");
    bare.env_clear()
        .env("PATH", dir.path("subject"))
        .env("TILTYARD_JDKS", dir.path("subject"));
    let output = output_of(bare.env("XDG_CACHE_HOME", dir.path("benchmarks.list")));
    assert_eq!(output.code, Some(1), "{output:?}");
    let record: Value = serde_json::from_str(&output.stdout).unwrap();
    let findings = record["findings"].as_array().unwrap().iter();
    let needed = findings.filter(|it| it["required"] == true && it["mend"].is_string());
    assert_eq!(
        Vec::from_iter(needed.map(|it| &it["what"])),
        ["JDK", "Maven", "cache"]
    );
}
