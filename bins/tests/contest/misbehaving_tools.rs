//! Each hostile tool ends as one run with its true ending, and leaves nothing running.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::test_dir::output_of;
use crate::tool_dir::{ToolDir, in_every_condition};

const THE_TEST: &str = "GaugeTest.java";

/// Like [`ToolDir::ends`], and checks that neither the harness nor the logs grew with the output.
fn ends_in_bounded_memory(dir: &ToolDir, budget: &str, ending: &str) {
    let mut command = dir.generator(&format!("t 1 1 {budget}"));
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
    assert_eq!(dir.processes(), [""; 0]);
    dir.collect(budget, ending, "");
    for log in ["run/log.txt", "run/log_detailed.txt"] {
        assert!(dir.read(log).len() < (1 << 20) + 100);
    }
}

#[test]
fn one_that_stays_silent() {
    in_every_condition("never-answers", |dir| {
        let record = dir.ends("60 --preparation-limit 1", "timeout");
        assert_eq!(record["generation_ms"], 0);
    });
}

#[test]
fn one_that_never_reads() {
    in_every_condition("never-reads", |dir| {
        // More than a pipe holds.
        let entry = format!("subject/{}", "x".repeat(200));
        fs::create_dir(dir.path(&entry)).unwrap();
        let entries = vec![entry; 600].join(",");
        let list = format!(
            "{{ G= {{ src=subject/src bin=subject/classes classes=( p.Gauge ) classpath=( {entries} ) }} }}"
        );
        dir.write("benchmarks.list", list);
        let record = dir.ends("1", "timeout");
        assert!(record["generation_ms"].as_u64().unwrap() >= 2000);
    });
}

#[test]
fn one_that_floods_standard_output() {
    in_every_condition("floods-stdout", |dir| {
        ends_in_bounded_memory(dir, "1", "timeout");
        assert!(dir.read("run/log.txt").contains("? flood"));
    });
}

#[test]
fn one_that_floods_standard_error() {
    in_every_condition("floods-stderr", |dir| {
        ends_in_bounded_memory(dir, "300", "ok");
        assert!(dir.read("run/log_detailed.txt").ends_with("last words\n"));
    });
}

#[test]
fn one_that_prints_a_gigabyte_without_a_newline() {
    in_every_condition("prints-huge-line", |dir| {
        ends_in_bounded_memory(dir, "300", "ok")
    });
}

#[test]
fn one_that_prints_bytes_that_are_not_utf8() {
    in_every_condition("logs-on-stdout", |dir| {
        dir.ends("60", "ok");
        assert!(
            dir.read("run/log.txt")
                .contains("? thinking \u{fffd}\u{fffd}")
        );
    });
}

#[test]
fn one_that_claims_a_billion_class_path_entries() {
    in_every_condition("claims-billion-entries", |dir| {
        let record = dir.ends("60", "protocol");
        let detail = record["detail"].as_str().unwrap();
        assert!(
            detail.contains("from 0 to 4096") && detail.contains("1000000000"),
            "{detail}"
        );
    });
}

#[test]
fn one_that_cannot_start() {
    in_every_condition("unstartable", |dir| drop(dir.ends("60", "unavailable")));
}

#[test]
fn one_that_ignores_sigterm() {
    in_every_condition("ignores-sigterm", |dir| drop(dir.ends("1", "timeout")));
}

#[test]
fn one_that_double_forks_with_setsid() {
    in_every_condition("leaves-daemon", |dir| {
        dir.ends("60", "ok");
        assert_eq!(dir.list("run/temp/data"), "daemon-was-here");
    });
}

#[test]
fn one_that_allocates_without_bound() {
    in_every_condition("exhausts-memory", |dir| {
        dir.ends("60 --memory 100MiB", "memory");
        assert_eq!(dir.list("run/temp/testcases"), THE_TEST);
    });
}

#[test]
fn one_that_forks_without_bound() {
    in_every_condition("forks-endlessly", |dir| {
        drop(dir.ends("60 --processes 40", "processes"))
    });
}

#[test]
fn one_that_fills_the_disk() {
    in_every_condition("fills-disk", |dir| {
        dir.write("tool/mebibytes", "100");
        dir.ends("60 --disk 4MiB", "disk");
        assert_eq!(dir.list("run/temp/testcases"), THE_TEST);
        assert!(dir.list("run/temp/data").split(' ').count() <= 4);
    });
}

#[test]
fn one_that_leaves_a_million_files() {
    in_every_condition("makes-million-files", |dir| {
        dir.ends("300 --files 2000", "disk");
        let kept = dir.list("run/temp/testcases");
        assert!(kept.contains(THE_TEST) && kept.split(' ').count() == 1000);
    });
}

#[test]
fn one_that_nests_folders_without_end() {
    in_every_condition("nests-folders", |dir| {
        dir.ends("300", "disk");
        assert!(dir.list("run/temp/testcases").contains(THE_TEST));
    });
}

#[test]
fn one_that_leaves_links_and_a_fifo() {
    in_every_condition("leaves-links", |dir| {
        let record = dir.ends("60", "ok");
        assert_eq!(dir.list("run/temp/testcases"), THE_TEST);
        assert_eq!(dir.list("run/temp/data"), "");
        assert_eq!(dir.list("run/written"), "setuid");
        assert_eq!(
            dir.path("run/written/setuid")
                .metadata()
                .unwrap()
                .permissions()
                .mode()
                & 0o7000,
            0
        );
        assert!(!dir.path("run/extra").exists());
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
    in_every_condition("removes-own-folder", |dir| {
        for view in ["60", "60 --copy"] {
            dir.ends(view, "crash");
            assert_eq!(dir.list("run/temp/testcases"), "");
        }
    });
}

#[test]
fn one_whose_wildcards_stand_for_billions_of_entries() {
    let dir = ToolDir::new("repeats-wildcards");
    let record = dir.ends("300 --preparation-limit 300", "ok");
    assert_eq!(record["extra_classpath"].as_array().unwrap().len(), 1000);
}

#[test]
fn one_that_writes_and_connects_where_it_should_not() {
    in_every_condition("leaves-sandbox", |dir| {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        dir.write("tool/port", server.local_addr().unwrap().port().to_string());
        dir.write("tool/home", dir.path("tool").as_str());
        dir.write("tool/results_old_60/G_1/generation.json", "{}");
        dir.write("rival/runtool", "");
        let output = dir.generate("t 1 1 60");
        let record = dir.collect("60", "ok", &output.stderr);
        let reached = dir.list("run/temp/data");
        let not_enforced = &record["containment"]["not_enforced"];
        assert!(!output.stderr.contains("not enforced"), "{output:?}");
        assert_eq!((reached.as_str(), not_enforced), ("", &json!([])));
        dir.ends("60 --copy --network", "ok");
        assert_eq!(dir.list("run/temp/data"), "network");
        if dir.has_mounts() {
            dir.ends("60 --in-place", "ok");
            assert_eq!(dir.list("run/temp/data"), "");
        } else {
            let output = output_of(&mut dir.generator("t 1 1 60 --in-place"));
            output.assert_stderr("leave out --in-place");
        }
        assert_eq!(dir.read("tool/results_old_60/G_1/generation.json"), "{}");
    });
}
