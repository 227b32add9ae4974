//! Each fault in the data gives its one line, and sound data gives none.

use tiltyard_scoring::{Row, Status, Warning, WarningKind};

use crate::rows::{measured, score_with, unmeasured};

/// Two tools, each with three runs on two benchmarks, taking turns on two machines.
fn sound() -> Vec<Row> {
    let mut rows = Vec::new();
    for (tool, benchmark) in [("a", "X"), ("a", "Y"), ("b", "X"), ("b", "Y")] {
        for run in 1..=3 {
            let mut row = measured(tool, benchmark, run, 50.0);
            row.lines_total = Some(40);
            row.lines_covered = Some(20);
            row.mutants_total = Some(10);
            row.mutants_covered = Some(5);
            kill(&mut row, 3);
            row.node = Some(format!("n{}", run % 2).into());
            rows.push(row);
        }
    }
    rows
}

fn kill(row: &mut Row, killed: u8) {
    row.mutants_killed = Some(killed.into());
    row.mutants_kill_ratio = Some(10.0 * f64::from(killed));
}

fn fail(row: &mut Row) {
    row.testcase_number = Some(0);
    row.lines_covered = Some(0);
    row.lines_coverage_ratio = Some(0.0);
    row.mutants_total = Some(0);
    row.mutants_covered = Some(0);
    kill(row, 0);
}

fn warnings(edit: impl FnOnce(&mut Vec<Row>)) -> Vec<String> {
    let mut rows = sound();
    edit(&mut rows);
    let all = score_with(&rows, |o| o.resamples = 0).unwrap().warnings;
    let about_data = all
        .iter()
        .filter(|w| !matches!(w.kind, WarningKind::OtherFormula(_)));
    about_data.map(Warning::to_string).collect()
}

#[track_caller]
fn assert_warns(edit: impl FnOnce(&mut Vec<Row>), count: &str, example: &str) {
    let lines = warnings(edit);
    assert!(
        matches!(&lines[..], [line] if line.starts_with(count) && line.contains(example)),
        "{lines:?}"
    );
}

#[track_caller]
fn assert_quiet(edit: impl FnOnce(&mut Vec<Row>)) {
    assert_eq!(warnings(edit), [""; 0]);
}

#[test]
fn mutants_that_vary() {
    let vary = |rows: &mut Vec<Row>| {
        for row in &mut rows[2..4] {
            row.mutants_total = Some(20);
            row.mutants_killed = Some(6);
            row.mutants_covered = Some(9);
        }
    };
    assert_warns(vary, "2 classes whose mutantsTotal varies", "X (10 to 20)");
    assert_quiet(|rows| fail(&mut rows[0]));
}

#[test]
fn coverage_without_kills() {
    assert_warns(
        |rows| rows[4..6].iter_mut().for_each(|row| kill(row, 0)),
        "2 runs covered half",
        "run 2 of a on Y",
    );
    assert_quiet(|rows| {
        for row in rows {
            row.mutants_total = Some(0);
            row.mutants_covered = Some(0);
            kill(row, 0);
        }
    });
}

#[test]
fn kills_of_everything_covered() {
    assert_warns(
        |rows| rows[6..].iter_mut().for_each(|row| kill(row, 5)),
        "1 tool nearly always",
        "b (6 of 6 runs)",
    );
    assert_quiet(|rows| rows[8..].iter_mut().for_each(|row| kill(row, 5)));
}

#[test]
fn impossible_counts() {
    let check = |edit: fn(&mut Row), reason| {
        assert_warns(
            |rows| rows[..2].iter_mut().for_each(edit),
            "2 runs with impossible",
            reason,
        );
    };
    check(|row| row.testcase_number = Some(-1), "testcaseNumber is -1");
    check(
        |row| row.broken_tests = Some(11),
        "brokenTests is 11, but testcaseNumber is 10",
    );
    check(
        |row| row.uncompilable_number = Some(2),
        "totalTestClasses is 1",
    );
    check(|row| row.testcase_number = Some(0), "lines are covered");
    check(|row| kill(row, 6), "mutantsCovered is 5");
    check(
        |row| row.lines_coverage_ratio = Some(0.5),
        "is 0.5 for 20 of 40",
    );
    check(
        |row| row.conditions_coverage_ratio = Some(101.0),
        "Ratio is 101",
    );
}

#[test]
fn blocks_that_only_some_tools_ran() {
    assert_warns(
        |rows| rows.truncate(9),
        "1 benchmark that only some",
        "b on Y at 10 s",
    );
    let extra = |rows: &mut Vec<Row>| {
        for budget in [60, 300] {
            let mut row = rows[0].clone();
            row.time_budget = budget;
            rows.push(row);
        }
    };
    assert_warns(
        extra,
        "2 budgets that only some",
        "60, 300 s; at 60 s, b scored 0",
    );
}

#[test]
fn a_benchmark_that_defeats_every_tool() {
    let fail_on_y = |rows: &mut Vec<Row>| {
        rows.iter_mut()
            .filter(|r| &*r.benchmark == "Y")
            .for_each(fail)
    };
    assert_warns(
        fail_on_y,
        "1 benchmark on which every tool failed",
        "such as Y",
    );
    let not_all_known = |rows: &mut Vec<Row>| {
        fail_on_y(rows);
        rows.iter_mut()
            .for_each(|row| row.status = Some(Status::Ok));
        rows.push(unmeasured("a", "Y", 4));
    };
    assert_warns(
        not_all_known,
        "1 run that the harness did not measure",
        "run 4",
    );
}

#[test]
fn names_that_look_alike() {
    for lookalike in [
        "Evo-Suite",
        "evo -suite",
        "evo_suite.",
        "ｅvo-suite",
        "evo-suite\u{200b}",
    ] {
        let rename = |rows: &mut Vec<Row>| {
            for (at, row) in rows.iter_mut().enumerate() {
                row.tool = if at < 6 { "evo-suite" } else { lookalike }.into();
            }
        };
        assert_warns(
            rename,
            "1 tool named almost like another",
            &format!("{lookalike:?}"),
        );
    }
}

#[test]
fn tools_on_different_machines() {
    let moved = |count: usize| {
        move |rows: &mut Vec<Row>| {
            rows[..count]
                .iter_mut()
                .for_each(|row| row.node = Some("big".into()));
        }
    };
    assert_warns(
        moved(4),
        "1 tool ran mostly on machines",
        "a on big, unlike b",
    );
    assert_quiet(moved(2));
    assert_quiet(|rows| rows[..6].iter_mut().for_each(|row| row.node = None));
}

#[test]
fn tools_on_different_processors_whatever_their_nodes_are_called() {
    let fast = |count: usize| {
        move |rows: &mut Vec<Row>| {
            for (place, row) in rows.iter_mut().enumerate() {
                row.node = Some(format!("node{place}").into());
                row.processor = Some(if place < count { "EPYC" } else { "Xeon" }.into());
            }
        }
    };
    assert_warns(
        fast(3),
        "the tools ran on different hardware",
        "Xeon made 100% of the runs of b, and 50% of those of a",
    );
    assert_quiet(fast(1));
}

#[test]
fn a_percentage_may_be_one_point_off_its_counts() {
    let written = |percent| move |rows: &mut Vec<Row>| rows[0].lines_coverage_ratio = Some(percent);
    assert_quiet(written(49.0));
    assert_quiet(written(51.0));
    assert_warns(written(51.5), "1 run with impossible", "51.5 for 20 of 40");
}

#[test]
fn either_the_count_or_the_percentage_shows_that_lines_are_covered() {
    for (count, percent) in [(Some(1), 0.0), (None, 0.1)] {
        let without_tests = |rows: &mut Vec<Row>| {
            let row = &mut rows[0];
            row.testcase_number = Some(0);
            row.lines_total = Some(1000);
            row.lines_covered = count;
            row.lines_coverage_ratio = Some(percent);
        };
        assert_warns(without_tests, "1 run with impossible", "lines are covered");
    }
}

#[test]
fn empty_cells_are_counted_apart_from_their_benchmarks() {
    let two_budgets = |rows: &mut Vec<Row>| {
        rows.truncate(9);
        rows.extend_from_within(..);
        rows[9..].iter_mut().for_each(|row| row.time_budget = 20);
    };
    assert_warns(two_budgets, "1 benchmark that only some", "2 cells");
}

#[test]
fn tests_that_cover_no_line_are_a_failure_too() {
    let useless = |rows: &mut Vec<Row>| {
        for row in rows.iter_mut().filter(|row| &*row.benchmark == "Y") {
            fail(row);
            row.testcase_number = Some(10);
        }
    };
    assert_warns(useless, "1 benchmark on which every tool failed", "as Y");
}

#[test]
fn one_class_of_one_benchmark_has_the_same_mutants_at_every_budget() {
    let doubled_on_y = |edit: fn(&mut Row)| {
        move |rows: &mut Vec<Row>| {
            for row in rows.iter_mut().filter(|row| &*row.benchmark == "Y") {
                row.mutants_total = Some(20);
                row.mutants_kill_ratio = Some(15.0);
                edit(row);
            }
        }
    };
    assert_quiet(doubled_on_y(|row| row.class = Some("p.X".into())));
    assert_quiet(doubled_on_y(|row| row.benchmark = "X".into()));
    let longer = doubled_on_y(|row| {
        row.benchmark = "X".into();
        row.class = Some("p.X".into());
        row.time_budget = 20;
    });
    assert_warns(longer, "1 class whose mutantsTotal varies", "X (10 to 20)");
}

#[test]
fn a_suite_that_covers_lines_should_have_met_the_mutants() {
    let spared = |rows: &mut Vec<Row>| {
        fail(&mut rows[0]);
        rows[0].testcase_number = Some(10);
        rows[0].lines_covered = Some(10);
        rows[0].lines_coverage_ratio = Some(25.0);
    };
    assert_warns(spared, "1 class whose mutantsTotal varies", "X (0 to 10)");
}

#[test]
fn nearly_always_is_nine_in_ten_of_five_runs_or_more() {
    let perfect = |runs: u32, out_of: u32| {
        move |rows: &mut Vec<Row>| {
            let model = rows[0].clone();
            rows.clear();
            for run in 0..out_of {
                let mut row = model.clone();
                row.run = run;
                kill(&mut row, if run < runs { 5 } else { 3 });
                rows.push(row);
            }
        }
    };
    assert_quiet(perfect(4, 4));
    assert_warns(perfect(5, 5), "1 tool nearly always", "5 of 5");
    assert_quiet(perfect(8, 9));
    assert_warns(perfect(9, 10), "1 tool nearly always", "9 of 10");
}

#[test]
fn half_the_runs_on_a_machine_apart_are_not_most() {
    assert_quiet(|rows| {
        rows[..3]
            .iter_mut()
            .for_each(|row| row.node = Some("big".into()))
    });
}

#[test]
fn shares_of_a_processor_may_be_a_fifth_apart_among_the_runs_that_name_one() {
    // The first six runs are those of `a`.
    let named = |runs: std::ops::Range<usize>| {
        move |rows: &mut Vec<Row>| {
            for at in runs {
                rows[at].processor = Some(if at == 5 { "EPYC" } else { "Xeon" }.into());
            }
        }
    };
    assert_quiet(named(1..12));
    assert_warns(
        named(2..12),
        "the tools ran on different hardware",
        "75% of those of a",
    );
    assert_quiet(named(0..6));
}
