//! A case on which the engines must disagree, to show that the comparison can see a leak.
//!
//! The fast engine warms up EvoSuite's runtime before it forks. Here a class of that name changes a
//! setting of the JDK, which every fork then inherits and no fresh JVM has.

use camino::Utf8Path;
use tiltyard_jdk::Jdk;
use tiltyard_jvm::{ClassUnderTest, Suite};

use super::case::Case;
use crate::files::write;
use crate::java::javac;
use crate::process::succeed;

const SETTING: &str = "java.net.HttpURLConnection.setFollowRedirects(false);";
const TEST: &str = "// This names org.evosuite.runtime.
public class LeakTest { @org.junit.Test public void test() { Subject.stop();
  org.junit.Assert.assertFalse(java.net.HttpURLConnection.getFollowRedirects()); } }";

pub(super) fn case(root: &Utf8Path, jdk: &Jdk) -> anyhow::Result<Case> {
    let dir = root.join("planted");
    let subject = format!("public class Subject {{ public static void stop() {{ {SETTING} }} }}");
    let leak = format!(
        "package org.evosuite.runtime; public class RuntimeSettings {{ static {{ {SETTING} }} }}"
    );
    for (folder, file, source) in [
        ("subject", "Subject.java", subject),
        ("leak", "RuntimeSettings.java", leak),
    ] {
        let sources = dir.join("src").join(folder);
        write(&sources.join(file), source)?;
        javac(jdk, &sources, &[], &dir.join(folder))?;
    }
    let jar = jdk
        .command("jar")
        .args(["cf", "leak.jar", "-C", "leak", "."]);
    succeed(&jar.dir(&dir))?;
    write(&dir.join("tests/LeakTest.java"), TEST)?;
    let mut suite = Suite::new(dir.join("tests"));
    suite.classpath.push(dir.join("leak.jar"));
    Ok(Case {
        kinds: Vec::new(),
        subject: ClassUnderTest::new("Subject", vec![dir.join("subject")]),
        suite,
        dir,
    })
}
