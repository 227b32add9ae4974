//! What a trial reports, in the spellings of ETNA and of the frameworks that it runs.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::field::Field;

/// How a trial ended. Letter case, spaces and underscores are ignored in reading.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    /// The property was falsified, which is the strategy's success. Also `Failed`.
    FoundBug,
    /// It ended without a counterexample. Also `Finished`.
    Passed,
    /// Too many inputs were discarded.
    GaveUp,
    /// It ran out of time.
    TimedOut,
    /// The run itself broke.
    Aborted,
    /// Any other word.
    Unknown,
}

impl Status {
    fn parse(word: &str) -> Self {
        let letters = word.bytes().filter(|byte| !b" _".contains(byte));
        let letters = letters.map(|byte| byte.to_ascii_lowercase());
        [
            ("foundbug", Self::FoundBug),
            ("failed", Self::FoundBug),
            ("passed", Self::Passed),
            ("finished", Self::Passed),
            ("gaveup", Self::GaveUp),
            ("timedout", Self::TimedOut),
            ("aborted", Self::Aborted),
        ]
        .into_iter()
        .find(|(name, _)| letters.clone().eq(name.bytes()))
        .map_or(Self::Unknown, |(_, status)| status)
    }
}

/// What a trial prints: on a line of its own, or between `[|` and `|]`. Other fields are stored too.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(extend("allOf" = [{"properties": {
    "shrinks": {"type": "integer", "minimum": 0},
    "status_reason": {"type": "string"},
    "timeout": {"type": ["number", "null"]},
}}]))]
pub(crate) struct TrialResult {
    /// `found_bug` and `failed` mean that the property was falsified: the strategy's success.
    #[schemars(with = "String", extend("enum" = [
        "found_bug", "FoundBug", "Failed", "failed", "passed", "Finished", "gave_up", "GaveUp",
        "timed_out", "TimedOut", "Timed Out", "aborted", "Aborted", "unknown",
    ]))]
    pub(crate) status: Status,
    /// Inputs tried. From a checker in cross mode that gives no `passed`, those that passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tests: Option<u64>,
    /// Inputs that passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) passed: Option<u64>,
    /// Inputs that a precondition rejected. Also `discards`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) discarded: Option<u64>,
    /// The framework's own measurement. A number means seconds. Without it, the wall clock counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(
        with = "Option<String>",
        extend(
            "type" = ["string", "number"],
            "pattern" = r"^[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?\s*(ns|us|µs|ms|s|m|h)$"
        )
    )]
    #[serde(serialize_with = "in_nanoseconds")]
    pub(crate) time: Option<f64>,
    /// The failing input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) counterexample: Option<String>,
    /// What went wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) error: Option<String>,
    /// Fields that are only stored.
    #[serde(flatten)]
    pub(crate) others: Map<String, Value>,
}

fn in_nanoseconds<S: serde::Serializer>(seconds: &Option<f64>, to: S) -> Result<S::Ok, S::Error> {
    let text = seconds.map(|seconds| format!("{:.0}ns", seconds * 1e9));
    text.serialize(to)
}

/// The meaning of a result's fields, whether it was just printed or is in a store.
pub(crate) trait Reported {
    fn field(&self, name: &str) -> Field<'_>;

    /// Some of ETNA's Rocq workloads have `foundbug` or `result` in the place of `status`.
    fn status(&self) -> Option<Status> {
        match self.field("status") {
            Field::Text(word) => return Some(Status::parse(word)),
            Field::Absent => {}
            _ => return Some(Status::Unknown),
        }
        match self.field("foundbug") {
            Field::Flag(true) => Some(Status::FoundBug),
            Field::Flag(false) => Some(Status::Passed),
            _ => Some(Status::parse(self.field("result").text()?))
                .filter(|&status| status != Status::Unknown),
        }
    }

    fn discarded(&self) -> Option<u64> {
        let count = |name| self.field(name).count();
        count("discarded").or_else(|| count("discards"))
    }
}

impl Reported for Map<String, Value> {
    fn field(&self, name: &str) -> Field<'_> {
        Field::of(self.get(name))
    }
}

impl TrialResult {
    pub(crate) fn new(status: Status) -> Self {
        Self {
            status,
            tests: None,
            passed: None,
            discarded: None,
            time: None,
            counterexample: None,
            error: None,
            others: Map::new(),
        }
    }

    pub(crate) fn aborted(error: String) -> Self {
        Self {
            error: Some(error),
            ..Self::new(Status::Aborted)
        }
    }

    /// Keeps the printed fields in `others`. A status or a time that cannot be understood moves to
    /// `reported_status` or `reported_time`.
    pub(crate) fn printed(mut fields: Map<String, Value>, wall_seconds: f64) -> Self {
        let mut result = Self::new(fields.status().unwrap_or(Status::Unknown));
        if let (Some(word), Status::Unknown) = (fields.remove("status"), result.status) {
            fields.insert("reported_status".into(), word);
        }
        if fields.field("time").seconds().is_none() {
            result.time = Some(wall_seconds);
            if let Some(time) = fields.remove("time").filter(|time| !time.is_null()) {
                fields.insert("reported_time".into(), time);
            }
        }
        result.discarded = fields.discarded();
        result.error = fields.field("error").text().map(Into::into);
        result.others = fields;
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_spelling_of_a_status() {
        for (status, words) in [
            (Status::FoundBug, "found_bug,FoundBug,Failed,failed"),
            (Status::Passed, "passed,Finished"),
            (Status::GaveUp, "gave_up,GaveUp,Gave Up"),
            (Status::TimedOut, "timed_out,TimedOut,Timed Out"),
            (Status::Aborted, "aborted,Aborted"),
            (Status::Unknown, "unknown,found,,failed!"),
        ] {
            for word in words.split(',') {
                assert_eq!(Status::parse(word), status, "{word}");
            }
        }
    }
}
