//! The pieces of a campaign file that its subjects have in common.

use std::collections::HashSet;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_contest::Error;
use tiltyard_files::At;

/// The `[[subject]]` tables of a new file.
pub(super) struct Subjects {
    pub(super) text: String,
    /// For each class, the release of Java that it needs.
    pub(super) releases: Vec<u32>,
    /// The file's folder, without links.
    folder: Utf8PathBuf,
    ids: HashSet<String>,
}

impl Subjects {
    pub(super) fn new(file: &Utf8Path) -> Result<Self, Error> {
        let folder = camino::absolute_utf8(file).at(file)?.with_file_name("");
        Ok(Self {
            text: String::new(),
            releases: Vec::new(),
            folder: folder.canonicalize_utf8().at(&folder)?,
            ids: HashSet::new(),
        })
    }

    /// A path in quotes. It is relative, so that it can move together with the file.
    pub(super) fn path(&self, path: &Utf8Path) -> Result<String, Error> {
        let path = path.canonicalize_utf8().at(path)?;
        let pairs = self.folder.iter().zip(path.iter());
        let common = pairs.take_while(|(a, b)| a == b).count();
        let up = self.folder.iter().skip(common).map(|_| "..");
        let path = Utf8PathBuf::from_iter(up.chain(path.iter().skip(common)));
        Ok(quoted(if path == "" { "." } else { path.as_str() }))
    }

    /// Begins a table, with `id` or, if that is taken, one like it.
    pub(super) fn begin(&mut self, id: &str) {
        let mut unused = id.to_owned();
        // Not `-2`, which is a benchmark of the first.
        for number in 2.. {
            if self.ids.insert(unused.to_lowercase()) {
                break;
            }
            unused = format!("{id}.{number}");
        }
        self.text += &format!("\n[[subject]]\nid = \"{unused}\"\n");
    }

    /// Adds a comment. Its text may come from a commit or a compiler.
    pub(super) fn comment(&mut self, text: &str) {
        for line in text.lines() {
            self.text += &format!("# {}\n", line.replace(char::is_control, " "));
        }
    }
}

/// An id for the subject of this name.
pub(super) fn id_of(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let id = format!("{:.100}", Vec::from_iter(words).join("-").to_uppercase());
    if id.is_empty() { "SUBJECT".into() } else { id }
}

/// JSON's escapes are TOML's too, and TOML has one more character that needs one.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text)
        .to_string()
        .replace('\u{7f}', "\\u007f")
}
