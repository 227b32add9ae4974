//! `snippets summary`.

use serde_json::{Value, json};

use crate::test_dir::TestDir;

/// As the published tables are: every field in quotes.
const QUOTED: &str = r#""Category","Snippet","Tool","Coverage","Status","Size","Run","Duration"
"B1","B1_a","<b>x","","N/A","","run-01-30sec",""
"B1","B1_b","<b>x","100","C","1","run-01-30sec","5"
"B1","B1_b","<b>x","50.00","NC","1","run-02-30sec","5"
"#;

#[test]
fn tables_are_counted_together_and_drawn() {
    let dir = TestDir::new();
    dir.write("a.csv", QUOTED);
    dir.write("b.csv", "Snippet;Tool;Status\nB1_a;y;T/M\n");
    let said = dir.run(
        ".",
        "tiltyard snippets summary a.csv b.csv --json --map m.svg",
    );
    assert_eq!(
        serde_json::from_str::<Value>(&said.stdout).unwrap(),
        json!({"tools": {
            "<b>x": {"N/A": 1, "EX": 0, "T/M": 0, "NC": 1, "C": 0},
            "y": {"N/A": 0, "EX": 0, "T/M": 1, "NC": 0, "C": 0},
        }})
    );
    let figure = dir.read("m.svg");
    assert!(figure.matches("<title>B1_").count() == 3 && !figure.contains("<b>"));

    let said = dir.try_run(".", "tiltyard snippets summary a.csv --map b.csv");
    assert_eq!(said.code, Some(2), "{said:?}");
    dir.write("b.csv", QUOTED.replace("N/A", ""));
    let said = dir.try_run(".", "tiltyard snippets summary b.csv");
    assert!(
        said.code == Some(1) && said.stderr.contains("b.csv, line 2: its Status is ``"),
        "{said:?}"
    );
}
