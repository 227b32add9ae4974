//! Finding the JDKs that a campaign file asks for.

use tiltyard_jdk::Jdk;

use crate::Error;
use crate::campaign::config::{Config, JdkChoice, OnLine, Problems};

/// The JDK of the tools that ask for none. One that is `named` on the command line comes first.
pub(super) fn default_jdk(config: &Config, named: Option<&Jdk>) -> Result<Jdk, Error> {
    let named = match (named, &config.java) {
        (None, Some(java)) => find_jdk(java, &config.problems)?,
        (named, _) => named.cloned(),
    };
    Ok(Jdk::or_default(named.as_ref())?)
}

pub(super) fn find_jdk(
    OnLine { value, line }: &OnLine<JdkChoice>,
    problems: &Problems,
) -> Result<Option<Jdk>, Error> {
    let release = match value {
        JdkChoice::Home(home) => return problems.note(*line, Jdk::at(home)),
        JdkChoice::Release(release) => *release,
    };
    let found = Jdk::find(|feature| feature == release);
    if found.is_none() {
        let fix =
            "put one (Temurin, or conda-forge's openjdk) in ~/.jdks, or give its path in quotes";
        problems.add(*line, format_args!("no JDK {release} was found; {fix}"));
    }
    Ok(found)
}
