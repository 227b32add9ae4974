//! No tool gains time or cores that another does not get.

use std::collections::BTreeMap;

use crate::test_dir::{output_of, succeed};
use crate::tool_dir::{ToolDir, in_every_condition};

#[test]
fn the_clock_starts_when_the_class_is_sent() {
    let dir = ToolDir::new("sleeps");
    // Its preparation alone is longer than the two seconds that it may generate for.
    dir.write("tool/seconds", "2.2 0.1");
    let record = dir.ends("1", "ok");
    assert!(record["preparation_ms"].as_u64().unwrap() >= 2100);
    assert!(record["generation_ms"].as_u64().unwrap() >= 100);
}

#[test]
fn late_files_count_unless_they_are_to_be_ignored() {
    in_every_condition("writes-late", |dir| {
        let record = dir.ends("2 --late ignore", "timeout");
        assert_eq!(record["generation_ms"], 2000);
        assert_eq!(dir.list("run/temp/testcases"), "GaugeTest.java");

        let record = dir.ends("3", "ok");
        assert!(record["generation_ms"].as_u64().unwrap() > 3000);
        assert_eq!(dir.list("run/temp/testcases"), "GaugeTest.java Late.java");
    });
}

#[test]
fn what_is_written_after_the_answer_is_not_a_test() {
    in_every_condition("writes-after-ready", |dir| {
        dir.ends("60", "ok");
        assert_eq!(dir.list("run/temp/testcases"), "GaugeTest.java");
        assert_eq!(dir.list("run/temp/data"), "usage");
    });
}

#[test]
fn runs_that_overlap_never_have_the_same_core_even_under_two_harnesses() {
    let dir = ToolDir::new("sleeps");
    dir.write("tool/seconds", "0 0.3");
    let jobs = std::thread::available_parallelism().unwrap().get().min(4);
    let harnesses =
        ["a", "b"].map(|name| dir.fair_generator(&format!("{name} 4 1 60 --jobs {jobs}")));
    std::thread::scope(|scope| {
        for mut harness in harnesses {
            scope.spawn(move || succeed(&mut harness));
        }
    });
    let mut times_by_core = BTreeMap::<_, Vec<_>>::new();
    for name in ["a", "b"] {
        for run in (1..=4).map(|number| format!("tool/results_{name}_60/G_{number}")) {
            let noted = |file| -> u128 {
                let text = dir.read(&format!("{run}/temp/data/{file}"));
                text.trim().parse().unwrap()
            };
            let core = noted("cores");
            let record = dir.json(&format!("{run}/generation.json"));
            assert_eq!(record["cores"].to_string(), format!("[{core}]"));
            times_by_core
                .entry(core)
                .or_default()
                .push(noted("from")..noted("to"));
        }
    }
    for mut times in times_by_core.into_values() {
        times.sort_by_key(|time| time.start);
        assert!(times.is_sorted_by(|a, b| a.end < b.start), "{times:?}");
    }
}

#[test]
fn more_runs_than_cores_need_insisting_on_and_get_a_warning() {
    let dir = ToolDir::new("good");
    let flags = format!(
        "t 1 1 60 --cores {}",
        std::thread::available_parallelism().unwrap().get() + 1024
    );
    let output = output_of(&mut dir.fair_generator(&flags));
    output.assert_refused(&["insist with --oversubscribe"]);
    assert!(!dir.path("tool/results_t_60").exists());
    dir.generate(&flags)
        .assert_stderr("warning: runs share cores");
}
