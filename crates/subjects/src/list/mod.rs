//! Reading JUGE's `benchmarks.list`.

mod entries;
mod problem;
mod syntax;
#[cfg(test)]
mod tests;

use camino::Utf8Path;
use tiltyard_files::{At, Error, text};

use crate::Benchmarks;

const MOST_MIB: u64 = 8;

/// Reads a list. Paths under `/var/benchmarks` move to `root`, if there is one.
///
/// The paths need not exist, so that one missing subject does not block the others.
pub fn read(file: &Utf8Path, root: Option<&Utf8Path>) -> Result<Benchmarks, Error> {
    let text = text::read(file, MOST_MIB)?;
    let absolute = |path: &Utf8Path| camino::absolute_utf8(path).at(path);
    let root = root.map(absolute).transpose()?;
    let paths = entries::PathResolver {
        base: &absolute(file)?.with_file_name(""),
        root: root.as_deref(),
    };
    let all = syntax::parse(&text).and_then(|list| entries::expand(&text, &list, &paths));
    let all = all.map_err(|found| {
        let line = problem::line_of(&text, found.at);
        Error::on_line(file, line, found.problem.to_string())
    })?;
    if all.is_empty() {
        let example = "{ ID={ src=DIR bin=DIR classes=( com.example.Name ) } }";
        let problem = format!("it lists no benchmarks; write one as `{example}`");
        return Err(Error::input(file, problem));
    }
    Ok(Benchmarks {
        file: file.to_owned(),
        all,
    })
}
