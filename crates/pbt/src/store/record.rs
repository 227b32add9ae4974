//! One line of a store, read without copying its texts.

use std::borrow::Cow;
use std::fmt;

use chrono::{DateTime, FixedOffset};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::formats::field::Field;
use crate::formats::result::{Reported, Status};

/// The field of `data` under which Tiltyard keeps what ETNA does not.
pub(crate) const OURS: &str = "tiltyard";

#[derive(Debug, Deserialize)]
pub(crate) struct Record<'a> {
    #[serde(borrow)]
    data: Node<'a>,
}

/// Like `serde_json::Value`, but cheap enough for a hundred thousand records.
#[derive(Debug)]
enum Node<'a> {
    Null,
    Flag(bool),
    Number(f64),
    Text(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Object(Vec<(Node<'a>, Node<'a>)>),
}

impl Node<'_> {
    fn get(&self, name: &str) -> &Self {
        let Self::Object(entries) = self else {
            return &Self::Null;
        };
        let entry = entries
            .iter()
            .rfind(|(key, _)| key.field() == Field::Text(name));
        entry.map_or(&Self::Null, |(_, value)| value)
    }

    fn field(&self) -> Field<'_> {
        match self {
            Self::Flag(flag) => Field::Flag(*flag),
            Self::Number(number) => Field::Number(*number),
            Self::Text(text) => Field::Text(text),
            _ => Field::Absent,
        }
    }

    fn texts(&self) -> Vec<&str> {
        match self {
            Self::List(items) => items
                .iter()
                .filter_map(|item| item.field().text())
                .collect(),
            Self::Text(text) => text.split(',').filter(|part| !part.is_empty()).collect(),
            _ => Vec::new(),
        }
    }
}

impl Reported for Record<'_> {
    fn field(&self, name: &str) -> Field<'_> {
        self.data.get(name).field()
    }
}

impl Record<'_> {
    pub(crate) fn text(&self, name: &str) -> &str {
        self.field(name).text().unwrap_or_default()
    }

    /// Sorted, and each once.
    pub(crate) fn mutations(&self) -> Vec<&str> {
        let mut names = self.data.get("mutations").texts();
        names.sort_unstable();
        names.dedup();
        names
    }

    pub(crate) fn property(&self) -> &str {
        bare_property(self.text("property"))
    }

    /// `solve`, `cross`, or another of late ETNA's modes.
    pub(crate) fn mode(&self) -> &str {
        match (self.data.get("mode"), self.field("cross")) {
            (_, Field::Flag(true)) => "cross",
            (_, Field::Flag(false)) => "solve",
            (mode, _) if matches!(mode.get("Cross"), Node::Object(_)) => "cross",
            _ => {
                let modes = ["cross", "sample", "test", "shrink"];
                let is_it = |mode: &&str| mode.eq_ignore_ascii_case(self.text("mode"));
                modes.into_iter().find(is_it).unwrap_or("solve")
            }
        }
    }

    /// The names of its task's fields beside `strategy` and `property`. ETNA does not say.
    pub(crate) fn extra_fields(&self) -> Option<Vec<&str>> {
        let ours = self.data.get(OURS);
        matches!(ours, Node::Object(_)).then(|| ours.get("task_fields").texts())
    }

    /// The hash of the source that the trial was made from. ETNA's records have none.
    pub(crate) fn source_hash(&self) -> Option<&str> {
        self.data.get(OURS).get("source").field().text()
    }

    /// The hash of the trial's `params`. ETNA's records have none.
    pub(crate) fn params_hash(&self) -> Option<&str> {
        self.data.get(OURS).get("params").field().text()
    }

    /// Names the workloads that the trial ran. Records with the same name should share a source hash.
    pub(crate) fn program(&self) -> String {
        let languages = [self.text("language"), self.text("producer_language")];
        let workloads = [self.text("workload"), self.text("producer_workload")];
        program(languages, workloads, self.mode() == "cross")
    }

    /// How many trials its task was to have. ETNA does not say.
    pub(crate) fn planned(&self) -> Option<u64> {
        self.data.get(OURS).get("trials").field().count()
    }

    /// Of the records of one trial the highest counts, and of equals the last.
    pub(crate) fn rank(&self) -> Rank {
        // Late ETNA gives one trial several records with one timestamp: one for each line that
        // is an object, and one for an exit status other than 0. The framework's verdict counts.
        let time = DateTime::parse_from_rfc3339(self.text("timestamp"));
        (
            time.ok(),
            self.status().map(|status| status != Status::Aborted),
        )
    }
}

/// Each pair has the workload's own value, and then its producer's.
pub(crate) fn program(languages: [&str; 2], workloads: [&str; 2], cross: bool) -> String {
    let languages = languages.join("\0").to_lowercase();
    format!("{languages}\0{}\0{cross}", workloads.join("\0"))
}

/// A record's time, and then whether it has a status other than `aborted`.
pub(crate) type Rank = (Option<DateTime<FixedOffset>>, Option<bool>);

/// In ETNA's stores, a Haskell framework's own records say `prop_X` where its timeouts say `X`.
pub(crate) fn bare_property(property: &str) -> &str {
    property.strip_prefix("prop_").unwrap_or(property)
}

impl<'de: 'a, 'a> Deserialize<'de> for Node<'a> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        NodeReader(0).deserialize(reader)
    }
}

/// Reads a node this far below `data`. What a framework has nested deeper is skipped.
#[derive(Clone, Copy)]
struct NodeReader(u8);

impl<'de> DeserializeSeed<'de> for NodeReader {
    type Value = Node<'de>;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Node<'de>, D::Error> {
        match self.0 {
            ..=3 => reader.deserialize_any(self),
            _ => IgnoredAny::deserialize(reader).map(|_| Node::Null),
        }
    }
}

impl<'de> Visitor<'de> for NodeReader {
    type Value = Node<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Node<'de>, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Node<'de>, E> {
        Ok(Node::Flag(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node<'de>, E> {
        Ok(Node::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Node<'de>, E> {
        Ok(Node::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node<'de>, E> {
        Ok(Node::Number(number))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Node<'de>, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node<'de>, E> {
        Ok(Node::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut reader: A) -> Result<Node<'de>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = reader.next_element_seed(Self(self.0 + 1))? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut reader: A) -> Result<Node<'de>, A::Error> {
        let mut entries = Vec::with_capacity(if self.0 == 0 { 20 } else { 0 });
        while let Some(entry) = reader.next_entry_seed(self, Self(self.0 + 1))? {
            entries.push(entry);
        }
        Ok(Node::Object(entries))
    }
}
