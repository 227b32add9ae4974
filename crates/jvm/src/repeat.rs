//! A kill counts only if it repeats, so that a test which fails now and then kills nothing.

use std::collections::HashSet;

use crate::{Error, MutantResult};

/// How often a kill is repeated.
const USUALLY: usize = 1;
/// How often, if the code uses randomness.
const IF_RANDOM: usize = 3;
/// How often, if the killing test has failed on some mutant and then passed on it.
const IF_FLAKY: usize = 6;
/// A mutant on which some test has failed so often in a row is killed, whichever it was.
const MOST_ROUNDS: usize = 10;

/// How often a failure must repeat, as long as its test has not been seen to be flaky.
pub(crate) fn times(uses_randomness: bool) -> usize {
    if uses_randomness { IF_RANDOM } else { USUALLY }
}

/// Judges every mutant, and then the killed ones again until each kill has repeated often enough.
/// `is_random` says whether chance may play a part in a kill.
/// `judge` gives one result for each index that it is given. `control` runs the tests unmutated,
/// before each round once a test has been seen to be flaky.
pub(crate) fn confirmed(
    mutants: usize,
    is_random: impl Fn(usize, &MutantResult) -> bool,
    mut judge: impl FnMut(&[usize]) -> Result<Vec<MutantResult>, Error>,
    mut control: impl FnMut() -> Result<(), Error>,
) -> Result<Vec<MutantResult>, Error> {
    let mut all = judge(&Vec::from_iter(0..mutants))?;
    let mut repeats = vec![0; mutants];
    let mut flaky = HashSet::new();
    for _ in 0..MOST_ROUNDS {
        flaky.extend(all.iter_mut().filter_map(|it| it.flaky.take()));
        let wanted =
            |mutant: usize, it: &MutantResult| match killers(it).any(|test| flaky.contains(test)) {
                _ if !it.verdict.is_killed() => 0,
                true => IF_FLAKY,
                false if it.has_repeated => 0,
                false => times(is_random(mutant, it)),
            };
        let open = Vec::from_iter((0..mutants).filter(|&it| repeats[it] < wanted(it, &all[it])));
        if open.is_empty() {
            break;
        }
        if !flaky.is_empty() {
            control()?;
        }
        for (&mutant, mut again) in open.iter().zip(judge(&open)?) {
            let before = &all[mutant];
            let now: HashSet<_> = killers(&again).cloned().collect();
            flaky.extend(killers(before).filter(|it| !now.contains(*it)).cloned());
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

fn killers(result: &MutantResult) -> impl Iterator<Item = &String> {
    result.killed_by.iter().chain(&result.killers)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::{MutantResult, Verdict};

    fn by(killer: Option<&str>) -> MutantResult {
        let verdict = killer.map_or(Verdict::Survived, |_| Verdict::Killed);
        let mut result = MutantResult::without_killer(verdict, None);
        result.killed_by = killer.map(Into::into);
        result
    }

    #[test]
    fn a_steady_kill_costs_one_more_run_and_a_survivor_none() {
        let mut asked = Vec::new();
        let judge = |indices: &[usize]| {
            asked.push(indices.to_vec());
            Ok(indices
                .iter()
                .map(|&it| by((it == 1).then_some("a")))
                .collect())
        };
        let found = super::confirmed(3, |_, _| false, judge, || unreachable!()).unwrap();
        assert_eq!(found, [by(None), by(Some("a")), by(None)]);
        assert_eq!(asked, [vec![0, 1, 2], vec![1]]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_test_that_fails_one_time_in_twenty_changes_no_verdict(dice in prop::collection::vec(0..20, 1000)) {
            let real = |mutant: usize| mutant.is_multiple_of(4).then_some("steady");
            let mut dice = dice.into_iter();
            let judge = |indices: &[usize]| {
                let run = |&it: &usize| by((dice.next() == Some(0)).then_some("flaky").or(real(it)));
                Ok(indices.iter().map(run).collect())
            };
            let found = super::confirmed(80, |_, _| true, judge, || Ok(())).unwrap();
            for (mutant, result) in found.iter().enumerate() {
                prop_assert_eq!(result.verdict.is_killed(), real(mutant).is_some());
            }
        }
    }
}
