//! Campaign files, valid and with mistakes.

use super::Config;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const VALID: &str = r#"runs = 2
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

fn parse(text: &str) -> Result<Config, String> {
    let config = Config::of_text(text, "c.toml".into());
    let valid = config.and_then(|config| config.problems.fail_if_any().map(|()| config));
    valid.map_err(|error| error.to_string())
}

#[test]
fn a_valid_file_gives_its_values_with_any_line_ends() {
    for end in ["\n", "\r\n", "\r"] {
        let config = parse(&VALID.replace('\n', end)).unwrap();
        assert_eq!((config.runs, &config.budgets[..]), (2, &[30, 120][..]));
        assert_eq!(config.limits.limits.memory_bytes, Some(1 << 30));
        assert_eq!(config.measure.operators, ["MATH"]);
        assert_eq!(config.measure.mutant_sample.unwrap().size, 9);
        let tool = &config.tools[0];
        assert!(tool.settings.network);
        assert_eq!(
            tool.dir.as_ref().unwrap().value.as_str(),
            config.file.with_file_name("tools/mine").as_str()
        );
        assert_eq!(config.subjects[0].classes[1].line, 19);
    }
}

#[test]
fn one_mistake_gives_one_message_with_its_line_and_fix() {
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
        let said = parse(&VALID.replacen(old, new, 1)).unwrap_err();
        assert!(
            said.starts_with("c.toml, line") && said.contains(message),
            "{new}: {said}"
        );
    }
}

#[test]
fn a_mistake_in_a_driver_gives_one_message_with_its_line_and_fix() {
    let other = |name: &str, given: &str| {
        format!("\n[[tool]]\nname = '{name}'\ndriver = 'baseline'\ngiven = '{given}'")
    };
    let cycle = format!("given = 'a'{}{}", other("a", "b"), other("b", "a"));
    for (new, message) in [
        (
            "generate = ['gen',\n'{clas}']",
            "15: `generate`: there is no placeholder {clas} here; the nearest is {class}",
        ),
        (
            "generate = 'gen {test}'",
            "14: `generate`: there is no placeholder {test}",
        ),
        (
            "generate = 'gen'\nargs = '-s {seed}'",
            "15: `args` takes no placeholders; put {seed} in",
        ),
        ("generate = []", "14: `generate`: it names no program"),
        (
            "generate = 'gen | tee'",
            "14: `generate`: no shell is there to act on `|`",
        ),
        (
            "generate = 'gen {given}'",
            "14: `generate` has {given}; add `given = ",
        ),
        (
            "generate = 'gen {mutants}'",
            "14: `generate` has {mutants}; add `sees_mutants = true`",
        ),
        (
            "generate = 'gen'\nexecute = 'run'",
            "15: `execute` runs one test; put {test}",
        ),
        (
            "generate = 'gen'\nrestore = 'undo'",
            "15: `restore` is only for tests that `execute` runs",
        ),
        (
            "execute = 'run {test}'",
            "14: `execute` is only for a tool with `generate`",
        ),
        (
            "wrapper = 'docker {folder}'",
            "14: `wrapper`: there is no placeholder {folder}",
        ),
        (
            "given = 'mine'",
            "14: `given` goes round in a cycle (mine from mine)",
        ),
        (
            &cycle,
            "22: `given` goes round in a cycle (b from a from b)",
        ),
        (
            "given = 'developer'",
            "14: there is no tool `developer` to start from; the nearest is \"developers\"",
        ),
        (
            "given = 'developers'\nmulti_class = true",
            "15: `multi_class` cannot go with `given`",
        ),
        (
            &other("gen:1", "mine"),
            "16: `name` has `'gen:1'`, but takes a name",
        ),
        (
            "[[tool]]\nname = 'r'\ndriver = 'randoop'",
            "14: [[tool]] needs `jar`",
        ),
        ("env = 'A=1'", "14: `env` is a table"),
        (
            "env = { TILTYARD_SEED = 1 }",
            "14: each key of `env` must be the name of a variable",
        ),
        ("env = { A = 1 }\nsecrets = 'A'", "15: A is in `env` too"),
        (
            "mount_at = 'tool'",
            "14: `mount_at` has `'tool'`, but takes an absolute path",
        ),
        (
            "max_parallel = 0",
            "14: `max_parallel` has `0`, but takes a whole number from 1",
        ),
    ] {
        let said = parse(&VALID.replace("network = true", new)).unwrap_err();
        assert!(
            said.starts_with(&format!("c.toml, line {message}")),
            "{new}: {said}"
        );
    }
}

#[test]
fn a_dynamic_tool_comes_a_stage_after_its_source_wherever_it_stands() {
    let mut text = VALID.to_owned();
    for (name, given) in [("c", "b"), ("b", "mine"), ("d", "developers"), ("e", "c")] {
        text += &format!("[[tool]]\nname = '{name}'\ndriver = 'Baseline'\ngiven = '{given}'\n");
    }
    let tools = parse(&text).unwrap().tools;
    assert_eq!(
        Vec::from_iter(tools.iter().map(|tool| tool.stage)),
        [0, 2, 1, 1, 3]
    );
}

#[test]
fn deep_nesting_is_refused() {
    let said = parse(&format!("runs = {}", "[".repeat(100_000))).unwrap_err();
    assert!(said.starts_with("c.toml, line 1"), "{said}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_read_whole_or_refused_by_name(
        at in 0..VALID.len(),
        length in 0..12_usize,
        new in r#"[\[\]{}"'=.,#\n\r\x1b é0-9a-z-]{0,6}"#,
    ) {
        let mut text = VALID.to_owned();
        text.replace_range(at..(at + length).min(VALID.len()), &new);
        match parse(&text) {
            Ok(config) => {
                prop_assert_eq!(config.tools.len(), usize::from(config.names_tools));
                prop_assert!(!config.subjects[0].classes.is_empty());
            }
            Err(said) => prop_assert!(said.contains("c.toml") && !said.contains('\x1b'), "{}", said),
        }
    }
}
