//! The page saves each table, and all runs, as CSV.

use super::measures::{rounded, three_tools};
use super::reader::PageReader;
use super::support::csv_rows;

#[test]
fn each_table_and_all_runs_come_out_as_csv() {
    let Some(mut reader) = PageReader::new() else {
        return;
    };
    let dir = three_tools(&mut reader);
    let sorted = |text: &str| std::collections::BTreeSet::from_iter(text.lines().map(String::from));
    assert_eq!(
        sorted(&reader.download("#save-runs")),
        sorted(&dir.read("transcript.csv"))
    );

    reader.eval("document.querySelectorAll('details').forEach(one => one.open = true)");
    let tables = reader.texts("table").len();
    assert_eq!(reader.texts(".save button").len(), tables);
    for index in 0..tables {
        reader.eval(&format!(
            "document.querySelectorAll('.save button')[{index}].id = 'save{index}'"
        ));
        let text = reader.download(&format!("#save{index}"));
        // The reader refuses a row with another number of cells.
        let rows = csv_rows(&text);
        assert!(!rows.is_empty() && !text.contains(['−', '–']), "{text}");
        assert!(
            rows.iter()
                .flat_map(|row| row.values())
                .all(|cell| !cell.starts_with('=')),
            "{text}"
        );
    }

    let summary = csv_rows(&reader.download("#summary .save button"));
    for (saved, row) in summary.iter().zip(dir.rows("scored/output/summary.csv")) {
        assert_eq!(saved["Tool"], row["tool"]);
        assert_eq!(saved["Line coverage, %"], rounded(&row, "line_coverage", 1));
    }
    reader.enter("#filter", "P1");
    let grid = csv_rows(&reader.download("#benchmarks .save button"));
    assert_eq!(
        Vec::from_iter(grid.iter().map(|row| &row["benchmark"])),
        ["P1-1", "P1-4", "P1-7"]
    );
    assert!(reader.texts("#grid tbody button")[0].starts_with(&rounded(
        &grid[0],
        &reader.texts("#board bdi")[0],
        2
    )));
}
