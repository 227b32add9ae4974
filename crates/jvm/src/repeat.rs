//! A kill counts only if it repeats, so that a test which fails now and then kills nothing.

use std::collections::HashSet;

use crate::{Error, MutantResult};

/// How often a kill is repeated.
const USUALLY: usize = 1;
/// The same, if the code names a source of chance.
const UNDER_CHANCE: usize = 3;
/// The same, if the test has failed on some mutant and then passed on it.
const UNDER_DOUBT: usize = 6;
/// A mutant on which some test has failed so often in a row is killed, whichever it was.
const MOST_ROUNDS: usize = 10;

/// Whether source code or a class file names a random generator or a clock.
pub(crate) fn names_chance(code: &str) -> bool {
    // In a class file, a name comes after its length. A word in a test's data does not count.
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

/// How often a failure must repeat, as long as nothing has cast doubt on it.
pub(crate) fn times(names_chance: bool) -> usize {
    if names_chance { UNDER_CHANCE } else { USUALLY }
}

/// Judges all of so many mutants, and then the killed ones again. `judge` gives a judgement for each
/// place that it is asked for. `control` runs the tests unmutated, and is called while some are in doubt.
pub(crate) fn confirmed(
    mutants: usize,
    names_chance: bool,
    mut judge: impl FnMut(&[usize]) -> Result<Vec<MutantResult>, Error>,
    mut control: impl FnMut() -> Result<(), Error>,
) -> Result<Vec<MutantResult>, Error> {
    let mut all = judge(&Vec::from_iter(0..mutants))?;
    let mut repeats = vec![0; mutants];
    let mut doubted = HashSet::new();
    for _ in 0..MOST_ROUNDS {
        doubted.extend(all.iter_mut().filter_map(|it| it.doubted.take()));
        let wanted = |it: &MutantResult| match killers(it).any(|test| doubted.contains(test)) {
            _ if !it.verdict.is_killed() => 0,
            true => UNDER_DOUBT,
            false if it.has_repeated => 0,
            false => times(names_chance),
        };
        let open = Vec::from_iter((0..mutants).filter(|&it| repeats[it] < wanted(&all[it])));
        if open.is_empty() {
            break;
        }
        if !doubted.is_empty() {
            control()?;
        }
        for (&mutant, mut again) in open.iter().zip(judge(&open)?) {
            let before = &all[mutant];
            let now: HashSet<_> = killers(&again).cloned().collect();
            doubted.extend(killers(before).filter(|it| !now.contains(*it)).cloned());
            let is_same = again.killed_by == before.killed_by;
            repeats[mutant] = if is_same { repeats[mutant] + 1 } else { 0 };
            if is_same {
                again.killers.retain(|test| before.killers.contains(test));
            }
            all[mutant] = again;
        }
    }
    Ok(all)
}

fn killers(judgement: &MutantResult) -> impl Iterator<Item = &String> {
    judgement.killed_by.iter().chain(&judgement.killers)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::{MutantResult, Verdict};

    fn by(killer: Option<&str>) -> MutantResult {
        let verdict = killer.map_or(Verdict::Survived, |_| Verdict::Killed);
        let mut judgement = MutantResult::bare(verdict, None);
        judgement.killed_by = killer.map(Into::into);
        judgement
    }

    #[test]
    fn a_steady_kill_costs_one_more_run_and_a_survivor_none() {
        let mut asked = Vec::new();
        let judge = |places: &[usize]| {
            asked.push(places.to_vec());
            Ok(places
                .iter()
                .map(|&it| by((it == 1).then_some("a")))
                .collect())
        };
        let found = super::confirmed(3, false, judge, || unreachable!()).unwrap();
        assert_eq!(found, [by(None), by(Some("a")), by(None)]);
        assert_eq!(asked, [vec![0, 1, 2], vec![1]]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_test_that_fails_one_time_in_twenty_changes_no_verdict(dice in prop::collection::vec(0..20, 1000)) {
            let real = |mutant: usize| mutant.is_multiple_of(4).then_some("steady");
            let mut dice = dice.into_iter();
            let judge = |places: &[usize]| {
                let run = |&it: &usize| by((dice.next() == Some(0)).then_some("flaky").or(real(it)));
                Ok(places.iter().map(run).collect())
            };
            let found = super::confirmed(80, true, judge, || Ok(())).unwrap();
            for (mutant, judgement) in found.iter().enumerate() {
                prop_assert_eq!(judgement.verdict.is_killed(), real(mutant).is_some());
            }
        }
    }
}
