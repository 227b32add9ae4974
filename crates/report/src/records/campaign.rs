//! The files at the top of a campaign's folder, without the values of any `env`.

use camino::Utf8Path;
use tiltyard_results::facts::ENV;
use tiltyard_results::layout::{INVOCATION, MANIFEST};
use tiltyard_results::{Invocation, Manifest};

use super::unreadable::Unreadable;

/// A shorter value of `env` is not masked, since it could be in any text by chance.
const SHORTEST_VALUE: usize = 8;
const WITHHELD: &str = "# Not shown, since it may hold values of `env`.
# The next `tiltyard run` on this folder records it without them.";

/// Empty for a folder that is no campaign's.
#[derive(Default)]
pub(crate) struct CampaignRecords {
    /// Each `env` in it is only a list of names.
    pub(crate) manifest: Manifest,
    pub(crate) invocation: Option<Invocation>,
}

impl CampaignRecords {
    pub(crate) fn read(out: &Utf8Path, unreadable: &mut Unreadable) -> Self {
        let manifest = unreadable.read(&out.join(MANIFEST), || Manifest::read(out));
        let mut manifest = manifest.unwrap_or_default();
        let tools = manifest.tools.values_mut();
        for env in tools.filter_map(|facts| facts.get_mut(ENV)) {
            let variables = env.as_object().into_iter().flatten();
            *env = variables.map(|(name, _)| name.clone()).collect();
        }
        let mut invocation = unreadable.read(&out.join(INVOCATION), || Invocation::read(out));
        if let Some(old) = invocation.as_mut().filter(|it| !it.hides_env) {
            let values = &manifest.plain_env_values;
            let mut words = old.campaign.split(|c: char| !c.is_alphanumeric());
            if !values.is_empty() || words.any(|word| word == ENV) {
                old.campaign = WITHHELD.into();
            }
            for word in &mut old.command {
                *word = mask(word, values);
            }
        }
        Self {
            manifest,
            invocation,
        }
    }
}

/// The text with a `*` for each byte of the `values` of `env`, which release 0.1.0 did not mask.
pub(super) fn mask(text: &str, values: &[String]) -> String {
    let mut values = Vec::from_iter(values.iter().filter(|value| value.len() >= SHORTEST_VALUE));
    // The longest first, since one value may be a part of another.
    values.sort_by_key(|value| std::cmp::Reverse(value.len()));
    let hide = |text: String, value: &String| text.replace(value, &"*".repeat(value.len()));
    values.into_iter().fold(text.to_owned(), hide)
}
