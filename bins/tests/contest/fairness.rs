//! No tool gains time or cores that another does not get.

use crate::conditions::{Bout, in_every_condition};
use crate::yard::hear;

#[test]
fn the_clock_starts_when_the_class_is_sent() {
    let bout = Bout::new("sleeps");
    // Its preparation alone is longer than the two seconds that it may generate for.
    bout.write("tool/seconds", "2.2 0.1");
    let record = bout.ends("1", "ok");
    assert!(record["preparation_ms"].as_u64().unwrap() >= 2100);
    assert!(record["generation_ms"].as_u64().unwrap() >= 100);
}

#[test]
fn late_files_count_unless_they_are_to_be_ignored() {
    in_every_condition("dawdles", |bout| {
        let record = bout.ends("2 --late ignore", "timeout");
        assert_eq!(record["generation_ms"], 2000);
        assert_eq!(bout.list("run/temp/testcases"), "GaugeTest.java");

        let record = bout.ends("3", "ok");
        assert!(record["generation_ms"].as_u64().unwrap() > 3000);
        assert_eq!(bout.list("run/temp/testcases"), "GaugeTest.java Late.java");
    });
}

#[test]
fn what_is_written_after_the_answer_is_not_a_test() {
    in_every_condition("cheats", |bout| {
        bout.ends("60", "ok");
        assert_eq!(bout.list("run/temp/testcases"), "GaugeTest.java");
        assert_eq!(bout.list("run/temp/data"), "usage");
    });
}

#[test]
fn runs_that_overlap_never_have_the_same_core_even_under_two_harnesses() {
    let bout = Bout::new("sleeps");
    bout.write("tool/seconds", "0 0.3");
    let jobs = std::thread::available_parallelism().unwrap().get().min(4);
    let harnesses =
        ["a", "b"].map(|name| bout.fair_generator(&format!("{name} 4 1 60 --jobs {jobs}")));
    std::thread::scope(|scope| {
        for mut harness in harnesses {
            scope.spawn(move || assert_eq!(hear(&mut harness).code, Some(0)));
        }
    });
    let mut spells = Vec::new();
    for (name, number) in ["a", "b"]
        .into_iter()
        .flat_map(|name| (1..=4).map(move |number| (name, number)))
    {
        let run = format!("tool/results_{name}_60/G_{number}");
        let seen = |file| {
            bout.read(&format!("{run}/temp/data/{file}"))
                .trim()
                .parse::<u128>()
                .unwrap()
        };
        let record = bout.json(&format!("{run}/generation.json"));
        assert_eq!(record["cores"].to_string(), format!("[{}]", seen("cores")));
        spells.push((seen("cores"), seen("from"), seen("to")));
    }
    spells.sort_unstable();
    assert!(
        spells
            .windows(2)
            .all(|two| two[0].0 != two[1].0 || two[0].2 < two[1].1),
        "{spells:?}"
    );
}

#[test]
fn more_runs_than_cores_need_insisting_on_and_get_a_warning() {
    let bout = Bout::new("sound");
    let flags = format!(
        "t 1 1 60 --cores {}",
        std::thread::available_parallelism().unwrap().get() + 1024
    );
    let said = hear(&mut bout.fair_generator(&flags));
    assert!(
        said.code == Some(1) && said.stderr.contains("insist with --oversubscribe"),
        "{said:?}"
    );
    assert!(!bout.path("tool/results_t_60").exists());
    assert!(
        bout.generate(&flags)
            .stderr
            .contains("warning: runs share cores")
    );
}
