//! Each hostile entrant ends as one run with its true ending, and leaves nothing running.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::conditions::{Bout, in_every_condition};
use crate::yard::hear;

const THE_TEST: &str = "GaugeTest.java";

/// Like [`Bout::ends`], and checks that neither the harness nor the logs grew with the output.
fn ends_in_bounded_memory(bout: &Bout, budget: &str, ending: &str) {
    let mut command = bout.generator(&format!("t 1 1 {budget}"));
    let mut harness = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut peak_kib: u64 = 0;
    while harness.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", harness.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak_kib = peak.map_or(peak_kib, |peak| {
            peak.trim_end_matches("kB").trim().parse().unwrap()
        });
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!((1..64 << 10).contains(&peak_kib), "{peak_kib} KiB");
    assert_eq!(bout.processes(), [""; 0]);
    bout.collect(budget, ending, "");
    for log in ["run/log.txt", "run/log_detailed.txt"] {
        assert!(bout.read(log).len() < (1 << 20) + 100);
    }
}

#[test]
fn one_that_stays_silent() {
    in_every_condition("mute", |bout| {
        let record = bout.ends("60 --preparation-limit 1", "timeout");
        assert_eq!(record["generation_ms"], 0);
    });
}

#[test]
fn one_that_never_reads() {
    in_every_condition("deaf", |bout| {
        // More than a pipe holds.
        let entry = format!("subject/{}", "x".repeat(200));
        fs::create_dir(bout.path(&entry)).unwrap();
        let entries = vec![entry; 600].join(",");
        let list = format!(
            "{{ G= {{ src=subject/src bin=subject/classes classes=( p.Gauge ) classpath=( {entries} ) }} }}"
        );
        bout.write("benchmarks.list", list);
        let record = bout.ends("1", "timeout");
        assert!(record["generation_ms"].as_u64().unwrap() >= 2000);
    });
}

#[test]
fn one_that_floods_standard_output() {
    in_every_condition("floods", |bout| {
        ends_in_bounded_memory(bout, "1", "timeout");
        assert!(bout.read("run/log.txt").contains("? flood"));
    });
}

#[test]
fn one_that_floods_standard_error() {
    in_every_condition("rants", |bout| {
        ends_in_bounded_memory(bout, "300", "ok");
        assert!(bout.read("run/log_detailed.txt").ends_with("last words\n"));
    });
}

#[test]
fn one_that_prints_a_gigabyte_without_a_newline() {
    in_every_condition("drones", |bout| ends_in_bounded_memory(bout, "300", "ok"));
}

#[test]
fn one_that_prints_bytes_that_are_not_utf8() {
    in_every_condition("babbles", |bout| {
        bout.ends("60", "ok");
        assert!(
            bout.read("run/log.txt")
                .contains("? thinking \u{fffd}\u{fffd}")
        );
    });
}

#[test]
fn one_that_claims_a_billion_class_path_entries() {
    in_every_condition("boasts", |bout| {
        let record = bout.ends("60", "protocol");
        let detail = record["detail"].as_str().unwrap();
        assert!(
            detail.contains("from 0 to 4096") && detail.contains("1000000000"),
            "{detail}"
        );
    });
}

#[test]
fn one_that_cannot_start() {
    in_every_condition("unstartable", |bout| drop(bout.ends("60", "unavailable")));
}

#[test]
fn one_that_ignores_sigterm() {
    in_every_condition("clings", |bout| drop(bout.ends("1", "timeout")));
}

#[test]
fn one_that_double_forks_with_setsid() {
    in_every_condition("daemonises", |bout| {
        bout.ends("60", "ok");
        assert_eq!(bout.list("run/temp/data"), "daemon-was-here");
    });
}

#[test]
fn one_that_allocates_without_bound() {
    in_every_condition("hoards", |bout| {
        bout.ends("60 --memory 100MiB", "memory");
        assert_eq!(bout.list("run/temp/testcases"), THE_TEST);
    });
}

#[test]
fn one_that_forks_without_bound() {
    in_every_condition("breeds", |bout| {
        drop(bout.ends("60 --processes 40", "processes"))
    });
}

#[test]
fn one_that_fills_the_disk() {
    in_every_condition("fills", |bout| {
        bout.write("tool/mebibytes", "100");
        bout.ends("60 --disk 4MiB", "disk");
        assert_eq!(bout.list("run/temp/testcases"), THE_TEST);
        assert!(bout.list("run/temp/data").split(' ').count() <= 4);
    });
}

#[test]
fn one_that_leaves_a_million_files() {
    in_every_condition("litters", |bout| {
        bout.ends("300 --files 2000", "disk");
        let kept = bout.list("run/temp/testcases");
        assert!(kept.contains(THE_TEST) && kept.split(' ').count() == 1000);
    });
}

#[test]
fn one_that_nests_folders_without_end() {
    in_every_condition("burrows", |bout| {
        bout.ends("300", "disk");
        assert!(bout.list("run/temp/testcases").contains(THE_TEST));
    });
}

#[test]
fn one_that_leaves_links_and_a_fifo() {
    in_every_condition("plants", |bout| {
        let record = bout.ends("60", "ok");
        assert_eq!(bout.list("run/temp/testcases"), THE_TEST);
        assert_eq!(bout.list("run/temp/data"), "");
        assert_eq!(bout.list("run/written"), "setuid");
        assert_eq!(
            bout.path("run/written/setuid")
                .metadata()
                .unwrap()
                .permissions()
                .mode()
                & 0o7000,
            0
        );
        assert!(!bout.path("run/extra").exists());
        let left_out = record["left_out"].as_array().unwrap();
        for note in [
            "temp/testcases/etc: it is a link",
            "temp/testcases/Fifo.java: it is not a plain file",
        ] {
            assert!(left_out.contains(&note.into()), "{left_out:?}");
        }
    });
}

#[test]
fn one_that_removes_or_locks_its_own_folder() {
    in_every_condition("vanishes", |bout| {
        for view in ["60", "60 --copy"] {
            bout.ends(view, "crash");
            assert_eq!(bout.list("run/temp/testcases"), "");
        }
    });
}

#[test]
fn one_whose_wildcards_stand_for_billions_of_entries() {
    let bout = Bout::new("sprawls");
    let record = bout.ends("300 --preparation-limit 300", "ok");
    assert_eq!(record["extra_classpath"].as_array().unwrap().len(), 1000);
}

#[test]
fn one_that_writes_and_connects_where_it_should_not() {
    in_every_condition("trespasses", |bout| {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        bout.write("tool/port", server.local_addr().unwrap().port().to_string());
        bout.write("tool/home", bout.path("tool").as_str());
        bout.write("tool/results_old_60/G_1/generation.json", "{}");
        bout.write("rival/runtool", "");
        let said = bout.generate("t 1 1 60");
        let record = bout.collect("60", "ok", &said.stderr);
        let (reached, not_enforced) = (
            bout.list("run/temp/data"),
            &record["containment"]["not_enforced"],
        );
        assert!(!said.stderr.contains("not enforced"), "{said:?}");
        assert_eq!((reached.as_str(), not_enforced), ("", &json!([])));
        bout.ends("60 --copy --network", "ok");
        assert_eq!(bout.list("run/temp/data"), "network");
        if bout.has_mounts() {
            bout.ends("60 --in-place", "ok");
            assert_eq!(bout.list("run/temp/data"), "");
        } else {
            let said = hear(&mut bout.generator("t 1 1 60 --in-place"));
            assert!(said.stderr.contains("leave out --in-place"), "{said:?}");
        }
        assert_eq!(bout.read("tool/results_old_60/G_1/generation.json"), "{}");
    });
}
