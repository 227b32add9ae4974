//! Text for a terminal: the one way to lay out a table, and to make a name harmless.

use comfy_table::{CellAlignment, Table, presets};

/// A table without borders or a final newline. Columns are aligned to the right, except those
/// whose headings are among `text_columns`. Control characters in a cell become U+FFFD.
pub fn terminal_table(
    header: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = Vec<String>>,
    text_columns: &[&str],
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(header.iter().map(|heading| printable(heading.as_ref())));
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell)));
    }
    for (column, heading) in table.column_iter_mut().zip(header) {
        column.set_padding((0, 2));
        if !text_columns.contains(&heading.as_ref()) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// Replaces control characters. Names come from other people's files, and must not move the cursor.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
