//! The patterns of `--redo`, which choose finished runs to make again.

use camino::Utf8Path;
use glob::{MatchOptions, Pattern};
use tiltyard_files::{Error, excerpt, nearest};

/// A glob that matches at least one finished run.
pub struct RedoPattern(Pattern);

impl RedoPattern {
    /// `names` has all that the finished runs in `out` can be called. A pattern that matches none
    /// of them is probably mistyped, and is refused.
    pub fn parse(text: &str, names: &[String], out: &Utf8Path) -> Result<Self, Error> {
        let refuse = |why: String| Error::input(out, format!("--redo '{}' {why}", excerpt(text)));
        let pattern = Pattern::new(text.trim_end_matches('/')).map(Self);
        let pattern = pattern.map_err(|error| refuse(format!("is no pattern: {}", error.msg)))?;
        if pattern.matches_any(names) {
            return Ok(pattern);
        }
        Err(refuse(
            match nearest(text, names.iter().map(String::as_str)) {
                "" => "matches nothing, since no run is finished; leave it out".into(),
                name => format!("matches no finished run; the nearest that would is '{name}'"),
            },
        ))
    }

    /// Whether it matches one of these names.
    pub fn matches_any(&self, names: &[String]) -> bool {
        // Otherwise `a*_1` would reach from a tool's name into a run's.
        let options = MatchOptions {
            require_literal_separator: true,
            ..MatchOptions::new()
        };
        names.iter().any(|name| self.0.matches_with(name, options))
    }
}
