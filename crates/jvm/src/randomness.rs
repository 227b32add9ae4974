//! Signs that chance may play a part in a test.

/// Whether source code or a class file names a random generator or a clock.
pub(crate) fn is_named_in(code: &str) -> bool {
    // In a class file a name follows its length, as in `\u{6}random`. A bare word would also match
    // a test's data.
    let generators = [
        "Random(",
        "Random;",
        "util/Random",
        "LocalRandom",
        "SecureRandom",
        "RandomStringUtils",
        "RandomUtils",
    ];
    let calls = [
        "random(",
        "\u{6}random",
        "randomUUID",
        "shuffle(",
        "\u{7}shuffle",
    ];
    let clocks = ["currentTimeMillis", "nanoTime", ".now("];
    let mut words = generators.iter().chain(&calls).chain(&clocks);
    words.any(|word| code.contains(word))
}
