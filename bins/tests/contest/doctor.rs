//! `tiltyard doctor`.

use serde_json::Value;

use crate::yard::{Yard, hear};

#[test]
fn the_doctor_passes_this_machine_and_names_what_a_bare_one_lacks() {
    let yard = Yard::new();
    let said = yard.run(".", "tiltyard doctor");
    assert!(
        said.stdout.contains("ok     Maven       Apache Maven 3"),
        "{said:?}"
    );

    let mut bare = yard.command(".", "tiltyard doctor --json");
    bare.env_clear()
        .env("PATH", yard.path("subject"))
        .env("TILTYARD_JDKS", yard.path("subject"));
    let said = hear(bare.env("XDG_CACHE_HOME", yard.path("benchmarks.list")));
    assert_eq!(said.code, Some(1), "{said:?}");
    let record: Value = serde_json::from_str(&said.stdout).unwrap();
    let findings = record["findings"].as_array().unwrap().iter();
    let needed = findings.filter(|it| it["required"] == true && it["mend"].is_string());
    assert_eq!(
        Vec::from_iter(needed.map(|it| &it["what"])),
        ["JDK", "Maven", "cache"]
    );
}
