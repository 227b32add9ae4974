//! Files as people save them give the clean file's rows, or an error that names the line.
#![cfg(test)]

use std::fs;

use camino_tempfile::tempdir;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tiltyard_scoring::{COLUMNS, Options, Status, score};
use tiltyard_transcript::polars::prelude::{Column, DataFrame, DataType, ParquetWriter};
use tiltyard_transcript::{Row, Transcript, read_rows};

const FIRST: &str = "a,X,p.X,1,2,3,4,5,6,7,8,9,10,11.5,12,13,14.5,15,16,17.5,18,19.5,20,21,22";
const SECOND: &str = "b,X,?,2,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,10,?";

fn header() -> String {
    COLUMNS[..25].join(",")
}

fn clean() -> String {
    format!("{}\n{FIRST}\n{SECOND}\n", header())
}

/// The rows of a file with this content, or the message, in which the file is `t.csv`.
fn read(content: impl AsRef<[u8]>) -> Result<Vec<Row>, String> {
    let folder = tempdir().unwrap();
    let path = folder.path().join("t.csv");
    fs::write(&path, content).unwrap();
    read_rows(&path).map_err(|error| error.to_string().replace(path.as_str(), "t.csv"))
}

fn written(rows: &[Row], name: &str) -> Vec<u8> {
    let folder = tempdir().unwrap();
    let path = folder.path().join(name);
    Transcript::from_rows(rows).write(&path).unwrap();
    fs::read(path).unwrap()
}

fn parquet(mut frame: DataFrame) -> Vec<u8> {
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes).finish(&mut frame).unwrap();
    bytes
}

fn each_line(edit: impl Fn(&str) -> String) -> String {
    clean().lines().map(|line| edit(line) + "\n").collect()
}

#[test]
fn every_column_reaches_its_own_field() {
    let line = format!("{FIRST},unmeasured,crashed,node7,Xeon,1,23,24,25,Cli-5,26");
    let rows = read(format!("{}\n{line}", COLUMNS.join(","))).unwrap();
    assert_eq!(rows[0].fields().join(","), line);
    assert_eq!(rows[0].mutants_kill_ratio, Some(19.5));
    assert_eq!(read(clean()).unwrap()[1], Row::new("b", "X", 2, 10));
}

#[test]
fn files_as_people_save_them_give_the_same_rows() {
    let clean = clean();
    let header = header();
    let reversed = |line: &str| line.rsplit(',').collect::<Vec<_>>().join(",");
    let ours = COLUMNS.join(",");
    let variants = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r").replace(',', "\t"),
        clean.trim_end().to_owned(),
        clean.replace(',', ";").replace(".5", ",5"),
        format!("sep=;\n{}", clean.replace(',', ";")),
        clean.replace("11.5", "\"11,5\"").replace("17.5", "17.5f"),
        clean.replace(',', " , "),
        clean.replace('?', "NA"),
        clean.replace('?', "??"),
        clean.replace('?', ""),
        clean.replace('\n', "\n\n  \n,,,\n"),
        clean.replace(&header, &header.to_uppercase()),
        clean.replace("timeBudget", "Time Budget"),
        format!("\"Results by tool, benchmark, run\n\n{clean}"),
        format!("{header}\n{header}\n{FIRST}\n\u{feff}{header}\n{SECOND}"),
        format!("{header}\n{FIRST}\n{ours}\n{SECOND},?,?,?,?,1,?,?,?,?,?"),
        each_line(reversed),
        each_line(|line| format!("note,{line},,")),
        each_line(|line| format!("\"{}\"", line.replace(',', "\", \""))),
    ];
    let expected = read(&clean).unwrap();
    for variant in variants {
        assert_eq!(read(&variant).as_ref(), Ok(&expected), "{variant}");
    }
    for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
        let marked = format!("\u{feff}{clean}");
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(bytes_of).collect();
        assert_eq!(read(utf16).as_ref(), Ok(&expected));
    }
}

#[test]
fn a_file_may_have_no_row() {
    for content in [
        String::new(),
        "\n \n".into(),
        format!("{0}\n{0}\n\n", header()),
    ] {
        assert_eq!(read(content), Ok(Vec::new()));
    }
    assert_eq!(read(written(&[], "t.parquet")), Ok(Vec::new()));
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let clean = clean();
    let header = header();
    let newer = format!("{}\n{FIRST},paused,?,?,?,2,?,?,?,?,?", COLUMNS.join(","));
    let cases = [
        (
            clean.replace(",5,", ",five,"),
            "2: testcaseNumber is \"five\"",
        ),
        (
            clean.replace("11.5", "11,5"),
            "2: the header has 25 cells but this line has 26",
        ),
        (
            clean.replace("p.X", "\"p.X"),
            "2: the header has 25 cells but this line has 3",
        ),
        (
            clean.replace("b,X", "?,X"),
            "3: tool is \"?\"; write a name",
        ),
        (clean.replace(",10,?", ",-10,?"), "3: timeBudget is \"-10\""),
        (
            clean.replace("failTests", "x"),
            "1: no column is named failTests",
        ),
        (
            clean.replace("failTests", "RUN"),
            "1: two columns are named run",
        ),
        (
            format!("{FIRST}\n{header}\n{SECOND}"),
            "1: this looks like a run",
        ),
        (newer, "2: this is transcript format 2"),
    ];
    for (content, expected) in cases {
        let message = read(content).unwrap_err();
        assert!(
            message.starts_with(&format!("t.csv, line {expected}")),
            "{message}"
        );
    }
    let latin1 = [clean.as_bytes(), b"caf\xe9"].concat();
    assert!(
        read(latin1)
            .unwrap_err()
            .contains("line 4: the text is not UTF-8")
    );
}

#[test]
fn different_rows_for_one_run_name_both_lines() {
    let other = FIRST.replace("11.5", "12.5");
    for ending in ["\n", "\r\n", "\r"] {
        let lines = ["A title", &header(), "", FIRST, FIRST, "", "", &other];
        assert_eq!(
            read(lines.join(ending)).unwrap_err(),
            "t.csv: line 4 and line 8 differ in linesCoverageRatio but are both run 1 of a on X \
             at 21 s; delete one, or renumber its run"
        );
    }
}

#[test]
fn merged_transcripts_keep_their_order_and_are_summed_and_checked_as_one() {
    let run = |tool, number| Row::new(tool, "X", number, 10);
    let rows = [
        run("b", 1).lines_covered(3),
        run("a", 1).class("p.X"),
        run("b", 2).lines_covered(4),
        run("a", 1).lines_covered(5),
    ];
    let merged =
        Transcript::merge([&rows[..1], &[], &rows[1..]].map(Transcript::from_rows)).unwrap();
    assert_eq!(merged.rows(), rows);
    let sums = merged.sum_by(&["tool"]).unwrap();
    assert_eq!(sums["linesCovered_sum"], Column::new("".into(), [5_i64, 7]));
    let conflict = merged.find_conflict().unwrap().unwrap();
    assert_eq!((conflict.first, conflict.second), (1, 3));
}

#[test]
fn wrong_files_are_refused_as_what_they_are() {
    assert!(read(b"PK\x03\x04").unwrap_err().contains("a jar"));
    let archive = format!("t.csv\0\0\0{}", clean());
    assert!(read(archive).unwrap_err().contains("binary data"));
    let endless = format!("{}\"{}", clean(), "x,\n".repeat(400_000));
    assert!(read(endless).unwrap_err().contains("line 4: no row ends"));
    assert!(read(FIRST).unwrap_err().contains("lost its header"));
    let whole = written(&read(clean()).unwrap(), "t.parquet");
    assert!(read(&whole[..200]).unwrap_err().contains("damaged"));
}

#[test]
fn parquet_from_other_programs_follows_the_same_rules() {
    let rows = read(clean()).unwrap();
    let mut frame = Transcript::from_rows(&rows).frame().clone();
    let floats = frame["linesTotal"].cast(&DataType::Float64).unwrap();
    frame.with_column(floats).unwrap();
    for (name, narrow) in [
        ("run", DataType::UInt8),
        ("timeBudget", DataType::UInt16),
        ("brokenTests", DataType::Int8),
        ("linesCovered", DataType::Int16),
        ("mutantsKillRatio", DataType::Float32),
    ] {
        frame
            .with_column(frame[name].cast(&narrow).unwrap())
            .unwrap();
    }
    let texts = Column::new("failTests".into(), ["8", "?"]);
    frame.with_column(texts).unwrap();
    assert_eq!(read(parquet(frame.clone())), Ok(rows));

    let only_juges = frame.select(COLUMNS[..25].to_vec()).unwrap();
    assert_eq!(read(parquet(only_juges)), read(clean()));

    let message = read(parquet(frame.drop("run").unwrap())).unwrap_err();
    assert!(message.contains("no column is named run"), "{message}");
    let formats = Column::new("format".into(), [1, 2]);
    frame.with_column(formats).unwrap();
    let message = read(parquet(frame)).unwrap_err();
    assert!(message.contains("row 2: this is transcript format 2"));
}

#[test]
fn spreadsheets_are_given_no_formula() {
    let row = Row::new("=1+1", "'@X", 1, 10)
        .class("'plain")
        .preparation_time(-1);
    let text = String::from_utf8(written(&[row], "t.csv")).unwrap();
    assert!(text.contains("\n'=1+1,''@X,'plain,1,-1,?,"), "{text}");
}

fn row() -> impl Strategy<Value = Row> {
    let name = || "[a1'\"=@-]([a1 ,;'\"=é\t\n\r]{0,5}[a1'\"])?";
    let status = prop::sample::select(&[None, Some(Status::Ok), Some(Status::Unmeasured)]);
    let measures = (any::<Option<i64>>(), prop::option::of(0.0..=100.0), status);
    let names = (name(), name(), prop::option::of(name()));
    (names, any::<(u32, u32)>(), measures).prop_map(|(names, (run, budget), measures)| {
        let mut row = Row::new(names.0, names.1, run, budget);
        row.class = names.2.map(Into::into);
        (row.broken_tests, row.mutants_kill_ratio, row.status) = measures;
        row
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn rows_survive_both_formats(rows in prop::collection::vec(row(), 0..12)) {
        prop_assert_eq!(&Transcript::from_rows(&rows).rows(), &rows);
        for name in ["t.csv", "t.parquet"] {
            prop_assert_eq!(read(written(&rows, name)), Ok(rows.clone()));
        }
    }

    #[test]
    fn the_split_into_files_changes_no_score(
        runs in prop::collection::btree_map(
            ("[a-c]", "[X-Z]", 1..4_u32),
            (0.0..100.0, 0..3_usize),
            1..20,
        ),
    ) {
        let template = read(clean()).unwrap().remove(0);
        let mut whole = Vec::new();
        let mut files = [const { Vec::new() }; 3];
        for ((tool, benchmark, run), (percent, file)) in runs {
            let mut row = template.clone();
            row.tool = tool.into();
            row.benchmark = benchmark.into();
            row.run = run;
            row.mutants_kill_ratio = Some(percent);
            files[file].push(row.clone());
            whole.push(row);
        }
        let joined = [written(&files[0], "t.csv"), written(&files[1], "t.csv")].concat();
        let merged = [read(written(&files[2], "t.parquet")).unwrap(), read(joined).unwrap()].concat();
        let mut options = Options::default();
        options.resamples = 100;
        let a = score(&whole, &options)?;
        let b = score(&merged, &options)?;
        prop_assert_eq!((a.tools, a.tests), (b.tools, b.tests));
    }

    #[test]
    fn a_stray_byte_loses_no_row_silently(
        at in 0..clean().len(),
        byte in prop_oneof![any::<u8>(), prop::sample::select(b",;\"\r\n?".as_slice())],
    ) {
        let mut bytes = clean().into_bytes();
        bytes.insert(at, byte);
        match read(bytes) {
            Ok(rows) => prop_assert_eq!(rows.len(), 2),
            Err(message) => prop_assert!(message.starts_with("t.csv"), "{}", message),
        }
    }
}
