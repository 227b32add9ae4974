//! Under any weights the page ranks as `contest_score` does, also where the formula is not linear.

use serde_json::{Value, json};
use tiltyard_scoring::{Row, Status};

use super::reader::PageReader;
use super::support::TestDir;

const WEIGHTS: [&str; 4] = ["lines", "conditions", "mutants", "faults"];

/// Runs that are late, empty, uncompilable, impossible or partly measured, and two equal tools.
fn awkward_rows(random: &mut fastrand::Rng, ours: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    for number in 0..160 {
        let tool = number % 4;
        let benchmark = number / 8;
        let mut row = Row::new(
            format!("t{tool}"),
            format!("X-{benchmark}"),
            number / 4 % 2,
            10,
        );
        let mut percent = |gaps| (random.u8(..10) >= gaps).then(|| 100.0 * random.f64());
        row.lines_coverage_ratio = percent(0);
        row.conditions_coverage_ratio = percent(1);
        row.mutants_kill_ratio = percent(3);
        row.generation_time = (random.u8(..20) > 0).then(|| random.i64(0..20_000));
        row.fail_tests = (random.u8(..8) > 0).then(|| random.i64(0..2));
        row.testcase_number = Some(random.i64(-1..9));
        row.broken_tests = Some(random.i64(0..3));
        row.total_test_classes = Some(random.i64(0..5));
        row.uncompilable_number = Some(random.i64(0..2));
        row.status = ours.then_some(Status::Ok);
        if tool == 0 {
            rows.push(row.clone());
            row.tool = "twin".into();
        }
        if random.u8(..15) > 0 || tool == 0 {
            rows.push(row);
        }
    }
    rows
}

/// A tool's name, place and score.
type Standing = (String, u64, f64);

fn by_name(lines: impl Iterator<Item = Standing>) -> Vec<Standing> {
    let mut lines = Vec::from_iter(lines);
    lines.sort_by(|a, b| a.0.cmp(&b.0));
    lines
}

fn shown(reader: &mut PageReader) -> Vec<Standing> {
    let script = "[...byId('parts').tBodies[0].rows].map(({cells}) =>
        [cells[1].textContent, Number(cells[0].firstChild.data), cells[2].title])";
    let lines: Vec<(String, u64, String)> = serde_json::from_value(reader.eval(script)).unwrap();
    assert!(lines.is_sorted_by_key(|line| line.1));
    let parse = |(tool, place, score): (_, _, String)| (tool, place, score.parse().unwrap());
    by_name(lines.into_iter().map(parse))
}

fn scored(dir: &TestDir, flags: &str, weights: &[Value]) -> Vec<Standing> {
    let weights = WEIGHTS
        .iter()
        .zip(weights)
        .map(|(name, weight)| format!(" --weight-{name} {weight}"));
    let scores = dir.scores(&format!(
        "--resamples 0 {flags}{}",
        String::from_iter(weights)
    ));
    // serde_json's own parser may miss a number's last bit.
    let text = dir.read("scored/output/scores.json");
    let exact = text
        .lines()
        .filter_map(|line| line.trim().strip_prefix("\"score\": "));
    let tools = scores["tools"].as_array().unwrap().iter().zip(exact);
    by_name(tools.map(|(tool, score)| {
        let score = score.trim_end_matches(',').parse().unwrap();
        let name = tool["tool"].as_str().unwrap().into();
        (name, tool["place"].as_u64().unwrap(), score)
    }))
}

#[test]
fn any_weights_give_the_scores_of_contest_score_to_the_last_bit() {
    let Some(mut reader) = PageReader::new() else {
        return;
    };
    let dir = TestDir::new();
    let random = &mut fastrand::Rng::with_seed(7);
    let contests = [
        (true, ""),
        (false, ""),
        (false, "--formula juge"),
        (true, "--formula juge --missing zero"),
        (false, "--missing drop --weight-mutants 0"),
    ];
    for (ours, flags) in contests {
        let rows = awkward_rows(random, ours);
        dir.write_transcript("transcript.csv", &rows);
        dir.run(&format!("tiltyard report transcript.csv {flags}"));
        reader.open(&dir.path("report.html"), 1280);
        let at_first = shown(&mut reader);
        let flags = flags.trim_end_matches("--weight-mutants 0");
        // The juge formula has no weight for faults.
        let offered = reader.texts(".weight:not([hidden])").len();
        assert_eq!(offered, if flags.contains("juge") { 3 } else { 4 });

        for _ in 0..5 {
            let weights: Vec<_> = (0..offered)
                .map(|_| json!([0.0, 0.1, 1.0, 3.7, 250.0][random.usize(..5)]))
                .collect();
            for (name, weight) in WEIGHTS.iter().zip(&weights) {
                reader.enter(&format!("[name={name}]"), &weight.to_string());
            }
            assert_eq!(
                shown(&mut reader),
                scored(&dir, flags, &weights),
                "{flags} {weights:?}"
            );
        }
        reader.focus("#restore");
        reader.press("Enter");
        assert_eq!(shown(&mut reader), at_first);

        reader.focus("#slide-lines");
        reader.press("ArrowRight ArrowRight Tab Tab Home Tab Tab Home");
        let weights = [json!(1.2), json!(0), json!(0)];
        assert_eq!(shown(&mut reader), scored(&dir, flags, &weights), "{flags}");
        assert!(
            reader
                .text("#reweighed code")
                .starts_with("--weight-lines 1.2 --weight-conditions 0")
        );
    }
}
