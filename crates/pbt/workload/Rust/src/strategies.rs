//! Two generators in each of two frameworks.
//!
//! A naive one follows the types: any shape, any keys. Most of its trees are out of order, and are
//! discarded. A tuned one builds only ordered trees, from so few keys that they often meet.

use std::rc::Rc;

use proptest::prelude::{Just, Strategy, any};
use proptest::test_runner::{Config, TestCaseError, TestRunner};
use quickcheck::{Arbitrary, Gen, QuickCheck, TestResult, Testable};

use crate::input::Input;
use crate::tally::Tally;
use crate::tree::{Tree, node};

const KEYS: i16 = 32;
const MOST_ENTRIES: usize = 16;
const DEPTH: u32 = 4;

/// Runs until `tests` inputs have passed or one has failed. `None` if there is no such strategy.
pub fn run(strategy: &str, tally: &Rc<Tally>, tests: u32) -> Option<()> {
    match strategy {
        "ProptestNaive" => with_proptest(proptest_naive(), tally, tests),
        "ProptestTuned" => with_proptest(proptest_tuned(), tally, tests),
        "QuickcheckNaive" => with_quickcheck(quickcheck_naive, tally, tests),
        "QuickcheckTuned" => with_quickcheck(quickcheck_tuned, tally, tests),
        _ => return None,
    }
    Some(())
}

/// An ordered tree, made without the code under test: the first entry is the root.
fn ordered(entries: Vec<(i16, i16)>) -> Tree {
    let Some(&(key, value)) = entries.first() else {
        return Tree::Leaf;
    };
    let rest = entries.into_iter().filter(|entry| entry.0 != key);
    let (below, above) = rest.partition(|entry| entry.0 < key);
    node(ordered(below), key, value, ordered(above))
}

fn proptest_naive() -> impl Strategy<Value = Input> {
    let tree = Just(Tree::Leaf).prop_recursive(DEPTH, 1 << DEPTH, 2, |tree| {
        (tree.clone(), any::<i16>(), any::<i16>(), tree).prop_map(|(l, k, v, r)| node(l, k, v, r))
    });
    (tree.clone(), tree, any::<i16>(), any::<i16>()).prop_map(Input::new)
}

fn proptest_tuned() -> impl Strategy<Value = Input> {
    let entries = proptest::collection::vec((0..KEYS, any::<i16>()), 0..MOST_ENTRIES);
    let tree = entries.prop_map(ordered);
    (tree.clone(), tree, 0..KEYS, any::<i16>()).prop_map(Input::new)
}

fn with_proptest(inputs: impl Strategy<Value = Input>, tally: &Tally, tests: u32) {
    let mut runner = TestRunner::new(Config {
        cases: tests,
        max_global_rejects: u32::MAX,
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    });
    // The tally has the verdict.
    let _ = runner.run(&inputs, |input| match tally.check(&input) {
        None => Err(TestCaseError::reject("out of order")),
        Some(true) => Ok(()),
        Some(false) => Err(TestCaseError::fail("falsified")),
    });
}

fn quickcheck_naive(g: &mut Gen) -> Input {
    fn tree(g: &mut Gen, depth: u32) -> Tree {
        if depth == 0 || bool::arbitrary(g) {
            return Tree::Leaf;
        }
        let (key, value) = Arbitrary::arbitrary(g);
        node(tree(g, depth - 1), key, value, tree(g, depth - 1))
    }
    let (key, value) = Arbitrary::arbitrary(g);
    Input::new((tree(g, DEPTH), tree(g, DEPTH), key, value))
}

fn quickcheck_tuned(g: &mut Gen) -> Input {
    fn entry(g: &mut Gen) -> (i16, i16) {
        (i16::arbitrary(g).rem_euclid(KEYS), i16::arbitrary(g))
    }
    fn tree(g: &mut Gen) -> Tree {
        let size = usize::arbitrary(g) % MOST_ENTRIES;
        ordered((0..size).map(|_| entry(g)).collect())
    }
    let (key, value) = entry(g);
    Input::new((tree(g), tree(g), key, value))
}

fn with_quickcheck(inputs: fn(&mut Gen) -> Input, tally: &Rc<Tally>, tests: u32) {
    struct Check(fn(&mut Gen) -> Input, Rc<Tally>);
    impl Testable for Check {
        fn result(&self, g: &mut Gen) -> TestResult {
            let holds = self.1.check(&self.0(g));
            holds.map_or(TestResult::discard(), TestResult::from_bool)
        }
    }
    let mut runner = QuickCheck::new().tests(tests.into()).max_tests(u64::MAX);
    // The tally has the verdict.
    let _ = runner.quicktest(Check(inputs, Rc::clone(tally)));
}
