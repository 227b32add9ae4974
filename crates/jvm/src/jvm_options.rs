//! The options of the JVMs that this crate starts.

/// For every JVM, including the services.
pub(crate) const JVM_OPTIONS: [&str; 7] = [
    // Our JVMs live for seconds and have one core each.
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    // Otherwise loading classes would cause one full collection after another.
    "-XX:MetaspaceSize=128m",
    // A fork copies the page tables, and filling the heap costs a fault for each page.
    "-XX:+UseTransparentHugePages",
    // Tests observe messages and stack traces, which a warm JIT would drop.
    "-XX:-OmitStackTraceInFastThrow",
    // A signal from outside must end the JVM as a signal, not look like a test's `exit`.
    "-Xrs",
];

/// For the tests: they turn assertions on, as Maven does, and pin locale, time zone and encoding.
pub(crate) const PINNED: [&str; 6] = [
    "-ea",
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Duser.timezone=UTC",
    "-Djava.awt.headless=true",
];

/// [`PINNED`] with the option for another time zone, if there is one.
pub(crate) fn pinned_with(time_zone: Option<&str>) -> Vec<String> {
    let in_effect = |option: &str| match time_zone {
        Some(own) if option.starts_with("-Duser.timezone=") => own.into(),
        _ => option.into(),
    };
    PINNED.map(in_effect).into()
}
