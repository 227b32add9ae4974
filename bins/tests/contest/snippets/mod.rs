//! `tiltyard snippets`, on the catalogue and on projects in SETTE's layout.

mod checking;
mod running;
mod summary;

use crate::test_dir::{TestDir, fields};

/// Writes the class `p.NAME` as a container of the category that starts its name.
fn container(dir: &TestDir, name: &str, elements: &str, body: &str) {
    let category = &name[..2];
    let source = format!(
        "package p;
        import hu.bme.mit.sette.common.annotations.*; import hu.bme.mit.sette.common.snippets.JavaVersion;
        @SetteSnippetContainer(category = \"{category}\", goal = \"A goal\"{elements})
        public final class {name} {{
          private {name}() {{ throw new UnsupportedOperationException(\"Static class\"); }}
          {body}
        }}"
    );
    dir.write(&format!("Mine/snippet-src/p/{name}.java"), source);
}

/// A snippet of three lines, of which `secret` reaches the second and any other number the third.
fn branching(name: &str, required: &str, secret: i32) -> String {
    format!(
        "@SetteRequiredStatementCoverage({required}) public static int {name}(int x) {{
          if (x == {secret})
            return 1;
          return 0;
        }}\n"
    )
}

/// These columns of a repetition's table.
fn table(dir: &TestDir, folder: &str, columns: &str) -> Vec<String> {
    let rows = dir.rows(&format!("out/{folder}/sette-evaluation.csv"));
    Vec::from_iter(rows.iter().map(|row| fields(row, columns).trim().into()))
}
