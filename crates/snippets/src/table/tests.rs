//! Reading SETTE's tables.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::Verdict;

const CLEAN: &str = "Category,Snippet,Tool,Coverage,Status,Size,Run,Duration
B1a,B1a_one,SPF,66.67,NC,2,run-01-30sec,10
B1a,B1a_two,SPF,,N/A,,run-01-30sec,
";

fn parse(bytes: &[u8]) -> Result<Vec<(usize, super::Row)>, (usize, String)> {
    let file = camino_tempfile::NamedUtf8TempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    super::read(file.path()).map_err(|error| (error.line.unwrap(), error.cause.to_string()))
}

fn rows(text: impl AsRef<[u8]>) -> Vec<super::Row> {
    let rows = parse(text.as_ref()).unwrap();
    rows.into_iter().map(|(_, row)| row).collect()
}

#[test]
fn a_table_as_people_save_it_gives_the_clean_ones_rows() {
    let clean = rows(CLEAN);
    let seen = Vec::from_iter(clean.iter().map(|row| (row.verdict, row.coverage)));
    assert_eq!(
        seen,
        [
            (Verdict::NotCovered, Some(66.67)),
            (Verdict::NotAvailable, Some(0.0))
        ]
    );
    let header = CLEAN.lines().next().unwrap();
    for text in [
        format!(
            "\u{feff}Results \"2016\r\n\r\n{}",
            CLEAN.replace('\n', "\r\n,,\r\n")
        ),
        CLEAN.replace(',', ";").replace("66.67", "66,67 %"),
        CLEAN
            .replace(',', "\t")
            .replace('\n', "\r")
            .replace("Status", "STATUS")
            .replace("N/A", "n/a"),
        CLEAN
            .lines()
            .map(|line| format!("\"{}\"\n", line.replace(',', "\", \"")))
            .collect(),
        CLEAN.replace("10\n", &format!("10\n\u{feff}{header}\n")),
    ] {
        assert_eq!(rows(&text), clean, "{text}");
    }
    let utf16 = format!("\u{feff}{CLEAN}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    assert_eq!(rows(utf16), clean);
}

#[test]
fn a_bad_row_is_named_by_its_line() {
    for (from, to, line, said) in [
        ("N/A", "", 5, "write N/A again"),
        ("NC", "S", 3, "not measured yet"),
        ("66.67", "66,67", 3, "quote a decimal comma"),
        ("66.67", "166", 3, "write a percentage"),
        (",N/A,,run-01-30sec,", "", 5, "it has 4 cell(s)"),
        ("two", "t\0o", 5, "not text"),
        ("two", &"[".repeat(100_000), 5, "longer than 64 KiB"),
        ("Size", "tool", 1, "twice"),
        ("Status", "State", 1, "there is no header"),
    ] {
        let (at, problem) =
            parse(CLEAN.replace(from, to).replace('\n', "\n\n").as_bytes()).unwrap_err();
        assert!(at == line && problem.contains(said), "line {at}: {problem}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_table_is_refused_or_has_no_more_rows(at in 0..CLEAN.len(), noise in "[\",;\r\n\u{feff}é]{1,4}") {
        let text = format!("{}{noise}{}", &CLEAN[..at], &CLEAN[at..]);
        match parse(text.as_bytes()) {
            Ok(rows) => prop_assert!(rows.len() <= 2),
            Err((line, _)) => prop_assert!((1..=8).contains(&line)),
        }
    }
}
