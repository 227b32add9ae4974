//! The options of every JVM that runs tests.

/// The options that turn assertions on, as Maven does, and pin locale, time zone and encoding.
pub(crate) const PINNED: [&str; 6] = [
    "-ea",
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Duser.timezone=UTC",
    "-Djava.awt.headless=true",
];
