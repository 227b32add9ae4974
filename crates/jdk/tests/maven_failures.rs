//! Real Maven, failing in each way, on the oldest and the newest JDK that the machine has.

#![cfg(test)]

use std::fs;

use tiltyard_jdk::{Jdk, maven};

const COMPILER: &str =
    "<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>";

fn failure(jdk: &Jdk, body: &str, java: &str, goals: &[&str]) -> String {
    let dir = camino_tempfile::tempdir().unwrap();
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>t</groupId><artifactId>t</artifactId>\
         <version>1</version><build><plugins>{COMPILER}</plugins></build>{body}</project>"
    );
    fs::write(dir.path().join("pom.xml"), pom).unwrap();
    fs::create_dir_all(dir.path().join("src/main/java")).unwrap();
    fs::write(dir.path().join("src/main/java/A.java"), java).unwrap();
    fs::create_dir(dir.path().join("empty")).unwrap();
    let mirror = "<mirror><id>closed</id><mirrorOf>*</mirrorOf><url>URL</url></mirror>";
    // The port is ours, and nothing listens there once the listener is dropped.
    let port = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    for (name, url) in [
        ("closed", format!("http://{port}")),
        ("empty", format!("file://{}/empty", dir.path())),
    ] {
        let settings = format!(
            "<settings><mirrors>{}</mirrors></settings>",
            mirror.replace("URL", &url)
        );
        fs::write(dir.path().join(format!("{name}.xml")), settings).unwrap();
    }
    let failed = maven::run(dir.path(), jdk, goals, "build it");
    failed.unwrap_err().to_string()
}

#[test]
fn each_failure_shows_mavens_error_and_its_own_mend() {
    let usual = Jdk::choose(None).unwrap();
    // Another JDK may not trust the user's mirror, so the first one fetches the plugins.
    let newest = Jdk::find(|feature| feature >= 24);
    if newest.is_none() {
        assert!(
            std::env::var_os("CI").is_none(),
            "a JDK 24 or newer is missing"
        );
        eprintln!("skipped in part: it needs a JDK 24 or newer");
    }
    let release = "<properties><maven.compiler.release>99</maven.compiler.release></properties>";
    let parent =
        "<parent><groupId>t</groupId><artifactId>gone</artifactId><version>1</version></parent>";
    let through = |settings| {
        [
            "-s",
            settings,
            "-gs",
            settings,
            "-Dmaven.repo.local=local",
            "validate",
        ]
    };
    let closed = through("closed.xml");
    let empty = through("empty.xml");
    let cases: [(&str, &str, &[&str], &str, &str); 5] = [
        (
            "",
            "class A { B b; }",
            &["compile"],
            "A.java:[1,11]",
            "mend the code",
        ),
        (release, "class A {}", &["compile"], "99", "another JDK"),
        ("<oops>", "", &["validate"], "pom.xml", "mend the pom.xml"),
        (
            parent,
            "",
            &closed,
            "Could not transfer",
            "check the network",
        ),
        (parent, "", &empty, "t:gone:pom:1", "mvn install"),
    ];
    for jdk in [Some(usual), newest].iter().flatten() {
        for (body, java, goals, error, mend) in cases {
            let said = failure(jdk, body, java, goals);
            let (ours, mavens) = said.split_once("It said:\n").unwrap();
            assert!(ours.contains(mend) && mavens.contains(error), "{said}");
            assert!(mavens.starts_with("[ERROR]"), "{said}");
        }
    }
}
