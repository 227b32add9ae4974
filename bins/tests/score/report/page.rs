//! The page of ten tools with awkward names, and those of contests with little in them.

use std::fs;

use serde_json::{Value, json};

use super::reader::PageReader;
use super::support::{HOSTILE, TEN_TOOLS, TestDir};

/// Names the texts that overlap, or leave their figure or cell, and a page wider than its window.
const OVERLAPS: &str = "
    const clashes = document.documentElement.scrollWidth > innerWidth ? ['the page'] : [];
    for (const cell of document.querySelectorAll('tbody :is(th, td.number, td.rate)')) {
        if (cell.scrollWidth > cell.clientWidth + 1) clashes.push(cell.textContent);
    }
    for (const figure of [...document.querySelectorAll('svg')].filter(svg => svg.checkVisibility())) {
        const frame = figure.getBoundingClientRect();
        const texts = [...figure.querySelectorAll('text')].map(text => [text.textContent, text.getBoundingClientRect()]);
        texts.forEach(([name, a], at) => {
            if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.bottom > frame.bottom + 1) clashes.push(name);
            for (const [other, b] of texts.slice(at + 1)) {
                const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
                if (across > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3) clashes.push(name + ' on ' + other);
            }
        });
    }
    clashes";

fn two_decimals(number: &Value) -> String {
    format!("{:.2}", number.as_f64().unwrap())
        .replace('-', "−")
        .replace("−0.00", "0.00")
}

fn each_tool(scores: &Value, show: impl Fn(&Value) -> String) -> Vec<String> {
    let tools = scores["tools"].as_array().unwrap();
    tools.iter().map(show).collect()
}

#[test]
fn a_page_of_ten_tools_with_awkward_names_is_right_and_readable() {
    let Some(mut reader) = PageReader::new() else {
        return;
    };
    let dir = TestDir::with(&TEN_TOOLS);
    dir.run("tiltyard report out");
    dir.run("contest_transcript_single out -o transcript.csv");
    let page = dir.path("out/report.html");
    reader.open(&page, 1280);
    assert_eq!(reader.eval(OVERLAPS), json!([]));
    numbers_are_those_of_the_score_files(&mut reader, &dir);
    text_stays_text(&mut reader);
    the_table_sorts_and_filters(&mut reader);
    for width in [320, 390] {
        reader.open(&page, width);
        assert_eq!(reader.eval(OVERLAPS), json!([]), "{width}");
    }
    keys_lead_from_a_cell_to_its_runs_and_back(&mut reader);
}

fn numbers_are_those_of_the_score_files(reader: &mut PageReader, dir: &TestDir) {
    let scores = dir.scores("");
    let names = each_tool(&scores, |tool| tool["tool"].as_str().unwrap().into());
    assert_eq!(reader.texts("#board bdi"), names);
    let figures = each_tool(&scores, |tool| {
        let score = two_decimals(&tool["score"]);
        let low = two_decimals(&tool["interval"][0]);
        let high = two_decimals(&tool["interval"][1]);
        let rank = two_decimals(&tool["mean_rank"]);
        format!("{}|{score}|{low} to {high}|{rank}", tool["place"])
    });
    assert_eq!(
        reader.text("#board td:is(.place, .score, .interval, :last-child)"),
        figures.join("|")
    );
    let chance = format!(
        "{:.0}%",
        100.0 * scores["tools"][0]["chance_first"].as_f64().unwrap()
    );
    assert_eq!(reader.texts("#board td.interval + td")[0], chance);
    let parts = each_tool(&scores, |tool| {
        let parts = "lines conditions mutants faults lateness penalties".split(' ');
        let parts = Vec::from_iter(parts.map(|part| two_decimals(&tool["parts"][part])));
        format!("{}|{}", two_decimals(&tool["score"]), parts.join("|"))
    });
    assert_eq!(reader.text("#parts td.number"), parts.join("|"));
    let leads = scores["leads"]["pairs"].as_array().unwrap().iter();
    assert_eq!(
        reader.texts("#pair-tests td:nth-child(2)"),
        Vec::from_iter(leads.map(|lead| two_decimals(&lead["points"])))
    );
    for warning in scores["warnings"].as_array().unwrap() {
        assert!(reader.text("#warnings").contains(warning.as_str().unwrap()));
    }

    // The open block is the first, and the open tool is the leader.
    let pairs = csv::Reader::from_path(dir.path("scored/output/pairwise.csv")).unwrap();
    let pairs: Vec<std::collections::HashMap<String, String>> =
        pairs.into_deserialize().map(Result::unwrap).collect();
    let against = names[1..].iter().map(|other| {
        let here = pairs
            .iter()
            .filter(|pair| pair["benchmark"] == "P0-3" && pair["budget"] == "30");
        let has = |pair: &&std::collections::HashMap<_, String>, name: &String| {
            [&pair["tool.a"], &pair["tool.b"]].contains(&name)
        };
        let pair = here
            .into_iter()
            .find(|pair| has(pair, &names[0]) && has(pair, other))
            .unwrap();
        let number = |name: &str| pair[name].parse::<f64>().unwrap();
        let a12 = number("a12");
        let within = number("p.holm");
        let over = number("p.holm.blocks");
        let a12 = if pair["tool.a"] == names[0] {
            a12
        } else {
            1.0 - a12
        };
        format!("{a12:.2}|{}|{within:.3}|{over:.3}", pair["magnitude"])
    });
    assert_eq!(reader.text("#pairs td"), Vec::from_iter(against).join("|"));
    assert_eq!(reader.text("#additions td"), "2.0|0.0");
    assert!(
        reader
            .text("#why td")
            .contains("0.45 (0.0125)|54,000 (1,500)")
    );
    assert_eq!(
        reader.text("#board .badge"),
        "sees the mutants|given the tests of t3"
    );
}

fn text_stays_text(reader: &mut PageReader) {
    assert!(reader.texts("#source .text")[0].ends_with(HOSTILE));
    assert!(reader.texts("#source .mutant span")[0].contains(HOSTILE));
    assert_eq!(reader.texts("#grid thead .name").len(), 10);
    assert_eq!(
        reader.texts("img, main script, script:not([type])").len(),
        1
    );
}

fn the_table_sorts_and_filters(reader: &mut PageReader) {
    let means = |reader: &mut PageReader| -> Vec<f64> {
        let cells = reader.texts("#grid tbody td:nth-child(4)");
        cells
            .iter()
            .map(|cell| cell.split(' ').next().unwrap().parse().unwrap())
            .collect()
    };
    let mut sorted = means(reader);
    assert!(sorted.len() == 12 && !sorted.is_sorted());
    sorted.sort_by(|a, b| b.total_cmp(a));
    reader.focus("#grid thead th:nth-child(4) button");
    reader.press("Enter");
    assert_eq!(means(reader), sorted);
    reader.press("Enter");
    sorted.reverse();
    assert_eq!(means(reader), sorted);

    reader.enter("#filter", "SUBJECT5");
    assert_eq!(reader.text("#grid tbody th"), "P2-5Subject5|P2-5Subject5");
    reader.press("Tab ArrowDown");
    assert_eq!(
        reader.text("#grid td.budget, #shown"),
        "1 of 12 blocks|30 s"
    );
}

fn keys_lead_from_a_cell_to_its_runs_and_back(reader: &mut PageReader) {
    reader.focus("#grid thead th:last-child button");
    reader.press("Tab ArrowDown ArrowRight");
    let cell = reader.text(":focus");
    reader.press("Enter");
    assert_eq!(reader.text("#block:focus h3"), "P0-3 at 120 s p.Subject3");
    assert_eq!(
        reader.text("#block-tool :checked"),
        reader.texts("#board bdi")[1]
    );
    assert!(cell.starts_with(&reader.text("#spread .chosen td:last-child")));
    assert_eq!(reader.text("#runs tbody th"), "1|2|3");
    reader.press("Tab Enter");
    assert_eq!(reader.text("#grid :focus"), cell);
}

#[test]
fn little_contests_get_sensible_pages() {
    let Some(mut reader) = PageReader::new() else {
        return;
    };
    let dir = TestDir::new();
    let cases = [
        ("onetool", "a scores", "its tests cover"),
        (
            "oneblock",
            "has the highest score",
            "as there is only one benchmark",
        ),
        (
            "onerun",
            "has the highest score",
            "No difference is significant",
        ),
        (
            "alltie",
            "a and b tie for first",
            "as the tools tie everywhere",
        ),
        ("paired", "a wins", "a is significantly better than b."),
        ("clamp", "has the highest score", ""),
    ];
    for (case, title, sentence) in cases {
        fs::copy(crate::case(case), dir.path("transcript.csv")).unwrap();
        dir.run("tiltyard report transcript.csv");
        reader.open(&dir.path("report.html"), 375);
        let verdict = reader.text("h1, .lede");
        let all = reader.text("main");
        assert!(
            verdict.contains(title) && verdict.contains(sentence),
            "{case}: {verdict}"
        );
        if case == "paired" {
            assert_eq!(reader.text("#pairs td"), "not measured");
            assert_eq!(
                reader.text("#pair-totals td"),
                "–|not measured|not measured|–"
            );
        }
        assert!(reader.text("#bare").contains("from a transcript alone"));
        assert_eq!(
            reader.texts("#board .score"),
            each_tool(&dir.scores(""), |tool| two_decimals(&tool["score"]))
        );
        let markup = reader
            .eval("document.querySelector('main').innerHTML")
            .to_string();
        assert!(
            !["NaN", "undefined", "null", "Infinity"]
                .iter()
                .any(|word| markup.contains(word)),
            "{case}: {all}"
        );
        assert_eq!(reader.eval(OVERLAPS), json!([]), "{case}");
    }
}
