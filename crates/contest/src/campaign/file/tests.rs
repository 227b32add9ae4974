use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Campaign, Driver};
use crate::campaign::Problems;

const SOUND: &str = r#"runs = 2
budgets = [30, 120]

[limits]
memory = "1GiB"

[measure]
mutant_sample = 9
operators = ["math", "MATH"]

[[tool]]
name = "mine"
dir = "tools/./mine"
network = true

[[subject]]
id = "G"
maven = "a.b:c:1"
classes = ["a.B", "a.C"]
"#;

fn parse(text: &str) -> Result<Campaign, String> {
    let problems = Problems::new("c.toml".into());
    let campaign = Campaign::parse(text, "/home/c.toml".into(), &problems);
    let sound = campaign.and_then(|campaign| problems.settle().map(|()| campaign));
    sound.map_err(|error| error.to_string())
}

#[test]
fn a_sound_file_gives_its_values_with_any_line_ends() {
    for end in ["\n", "\r\n", "\r"] {
        let campaign = parse(&SOUND.replace('\n', end)).unwrap();
        assert_eq!((campaign.runs, &campaign.budgets[..]), (2, &[30, 120][..]));
        assert_eq!(campaign.terms.limits.memory_bytes, Some(1 << 30));
        assert_eq!(campaign.measure.operators, ["MATH"]);
        assert_eq!(campaign.measure.mutant_sample.unwrap().size, 9);
        let tool = &campaign.tools[0];
        assert!(tool.network);
        assert!(
            matches!(&tool.driver.value, Driver::Folder(dir) if dir.as_str() == "/home/tools/mine")
        );
        assert_eq!(campaign.subjects[0].classes[1].line, 19);
    }
}

#[test]
fn one_slip_gives_one_message_with_its_line_and_mend() {
    let twin = "[[tool]]\nname = \"Mine\"\ndriver = \"baseline\"\n[[subject]]";
    for (old, new, message) in [
        (
            "budgets",
            "budget",
            "line 2: unknown key `budget` in the top of the file; the nearest known one is `budgets`",
        ),
        (
            "runs = 2",
            "runs = \"2\"",
            "line 1: `runs` has `\"2\"`, but takes a whole number from 1",
        ),
        ("120", "30", "line 2: the budget 30 is there twice"),
        (
            "[30, 120]",
            "[]",
            "line 2: the top of the file needs `budgets`",
        ),
        (
            "\"1GiB\"",
            "512",
            "line 5: `memory` has `512`, but takes a size of at least 16",
        ),
        (
            "memory = \"1GiB\"",
            "seed = 3",
            "line 5: unknown key `seed` in [limits]; move it above",
        ),
        (
            "network",
            "Network",
            "line 14: unknown key `Network` in [[tool]]; the nearest known one is `network`",
        ),
        (
            "dir = \"tools/./mine\"",
            "driver = \"evosuit\"",
            "the nearest is \"evosuite\"",
        ),
        (
            "dir = \"tools/./mine\"",
            "suites = \"{bench}\"",
            "no placeholder {bench}; the nearest is {benchmark}",
        ),
        (
            "network = true",
            "driver = \"baseline\"",
            "line 14: `driver` cannot go with `dir`",
        ),
        (
            "network = true",
            "jar = \"x\"",
            "line 14: `jar` is only for the driver evosuite",
        ),
        (
            "\"mine\"",
            "\"../x\"",
            "line 12: `name` has `\"../x\"`, but takes a name",
        ),
        (
            "[[subject]]",
            twin,
            "line 17: the tool `Mine` is already on line 12",
        ),
        (
            "a.b:c:1",
            "a.b:c",
            "line 18: `maven` has `\"a.b:c\"`, but takes \"GROUP:ARTIFACT:VERSION\"",
        ),
        (
            "maven",
            "mavn",
            "line 18: unknown key `mavn` in [[subject]]; the nearest known one is `maven`",
        ),
        ("a.C", "a.B", "line 19: a.B is already on line 19"),
        ("\"G\"", "G", "line 17: `id = G` is not TOML"),
    ] {
        let said = parse(&SOUND.replacen(old, new, 1)).unwrap_err();
        assert!(
            said.starts_with("c.toml, line") && said.contains(message),
            "{new}: {said}"
        );
    }
}

#[test]
fn deep_nesting_is_refused() {
    let said = parse(&format!("runs = {}", "[".repeat(100_000))).unwrap_err();
    assert!(said.starts_with("c.toml, line 1"), "{said}");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_file_is_read_whole_or_refused_by_name(
        at in 0..SOUND.len(),
        length in 0..12_usize,
        new in r#"[\[\]{}"'=.,#\n\r\x1b é0-9a-z-]{0,6}"#,
    ) {
        let mut text = SOUND.to_owned();
        text.replace_range(at..(at + length).min(SOUND.len()), &new);
        match parse(&text) {
            Ok(campaign) => {
                prop_assert_eq!(campaign.tools.len(), usize::from(campaign.names_tools));
                prop_assert!(!campaign.subjects[0].classes.is_empty());
            }
            Err(said) => prop_assert!(said.contains("c.toml") && !said.contains('\x1b'), "{}", said),
        }
    }
}
