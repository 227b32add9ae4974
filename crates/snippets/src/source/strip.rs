//! A file as a tool may see it. Every line keeps its number.

use std::collections::BTreeSet;

use super::{Declaration, JavaFile};

const SETTES_PACKAGES: [&str; 2] = [
    "hu.bme.mit.sette.common.annotations.",
    "hu.bme.mit.sette.common.snippets.",
];

impl JavaFile {
    /// Without comments, SETTE's annotations, the declarations that are `left_out`, and the
    /// imports that nothing needs then or that take in one of the `absent` packages.
    pub(crate) fn stripped(&self, left_out: &[&Declaration], absent: &BTreeSet<&str>) -> String {
        let mut kept = self.code(left_out);
        let used = self.words(&kept);
        for import in &self.imports {
            let words = import.clone().map(|at| self.token(at));
            let name: String = words
                .filter(|word| !["import", "static", ";"].contains(word))
                .collect();
            let is_settes = SETTES_PACKAGES.iter().any(|it| name.starts_with(it));
            let needed = match name.rsplit_once('.').unwrap_or_default() {
                _ if is_settes => false,
                (package, "*") => !absent.contains(package),
                (_, simple) => used.contains(simple),
            };
            kept[import.clone()].fill(needed);
        }
        let mut text = String::new();
        let mut end = 0;
        for (bytes, _) in self.tokens.iter().zip(kept).filter(|(_, kept)| *kept) {
            let gap = &self.text[end..bytes.start];
            let last_line = gap.rsplit('\n').next().unwrap_or_default();
            let blanks = &last_line[..last_line.len() - last_line.trim_start().len()];
            text.extend(gap.matches('\n'));
            text += if blanks.is_empty() && !last_line.is_empty() {
                " "
            } else {
                blanks
            };
            text += &self.text[bytes.clone()];
            end = bytes.end;
        }
        text + "\n"
    }
}
