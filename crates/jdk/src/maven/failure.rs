//! What Maven said when it failed, and what to do about it.

/// How much of what Maven says is passed on.
const MOST_LINES: usize = 20;

/// Phrases of Maven's, each with its mend. The first that occurs decides, since a message that
/// names a missing artifact may also say that the network is the cause.
const MENDS: [(&[&str], &str); 9] = [
    (
        &[
            "requires Maven version",
            "RequireMavenVersion",
            "Detected Maven Version",
        ],
        "install a newer Maven, and put it first on the PATH",
    ),
    (
        &[
            "RequireJavaVersion",
            "Detected JDK",
            "invalid target release",
            "invalid source release",
            "invalid flag: --release",
            "error: release version",
            "is no longer supported. Use",
            "UnsupportedClassVersionError",
            "more recent version of the Java Runtime",
            "Unsupported class file major version",
            "No compiler is provided",
            "JAVA_HOME environment variable",
        ],
        "the build needs another JDK; name it with --java or JAVA_HOME",
    ),
    (
        &["COMPILATION ERROR", "Compilation failure"],
        "mend the code that does not compile",
    ),
    (&["Non-parseable settings"], "mend Maven's settings.xml"),
    (
        &["PKIX path"],
        "have the JDK trust the certificate of your repository or proxy",
    ),
    (
        &[
            "401 Unauthorized",
            "403 Forbidden",
            "status code: 401",
            "status code: 403",
            "status code: 407",
        ],
        "the repository refused; check the login and the mirror in ~/.m2/settings.xml",
    ),
    (
        &[
            "Could not transfer",
            "failed to transfer",
            "Failure to transfer",
            "offline mode",
        ],
        "check the network, and the mirror and proxy in ~/.m2/settings.xml",
    ),
    (
        &[
            "Could not find artifact",
            "was not found in",
            "Failure to find",
        ],
        "check the name and version of what it cannot find; if that is a project of yours, run `mvn install` there",
    ),
    (
        &[
            "Non-parseable POM",
            "Malformed POM",
            "problems were encountered while processing the POM",
        ],
        "mend the pom.xml",
    ),
];

/// The lines that tell what went wrong.
pub(super) fn errors_in(output: &str) -> String {
    let plain = output.replace("\u{1b}[0m", "");
    // What follows is the same advice for every failure.
    let lines = plain
        .lines()
        .take_while(|line| !line.contains("To see the full stack trace"));
    let is_noise = |line: &str| {
        // From JDK 24, the JVM warns of Maven's own libraries. Maven's warnings are in brackets.
        let is_from_jvm = line.starts_with("WARNING:") || line.starts_with("Picked up ");
        is_from_jvm || matches!(line, "" | "[ERROR]" | "[ERROR] -> [Help 1]")
    };
    let lines = Vec::from_iter(lines.filter(|line| !is_noise(line.trim())));
    // Plugins may print any amount before the failure.
    let first_error = lines.iter().position(|line| line.starts_with("[ERROR]"));
    let start = first_error
        .filter(|_| lines.len() > MOST_LINES)
        .unwrap_or(0);
    lines[start..lines.len().min(start + MOST_LINES)].join("\n")
}

pub(crate) fn mend(errors: &str) -> &'static str {
    let fits = |phrases: &[&str]| phrases.iter().any(|phrase| errors.contains(phrase));
    let known = MENDS.iter().find(|(phrases, _)| fits(phrases));
    known.map_or("mend the error that it reports", |(_, mend)| mend)
}
