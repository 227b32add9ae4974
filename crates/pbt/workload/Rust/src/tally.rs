//! Counts what a property says of its inputs, and reports in ETNA's format.

use std::cell::{Cell, OnceCell};
use std::time::Instant;

use crate::input::Input;
use crate::properties::Property;

pub struct Tally {
    property: Property,
    start: Instant,
    passed: Cell<u64>,
    discarded: Cell<u64>,
    counterexample: OnceCell<Input>,
}

impl Tally {
    pub fn new(property: Property) -> Self {
        Self {
            property,
            start: Instant::now(),
            passed: Cell::new(0),
            discarded: Cell::new(0),
            counterexample: OnceCell::new(),
        }
    }

    pub fn check(&self, input: &Input) -> Option<bool> {
        let holds = (self.property)(input);
        match holds {
            None => self.discarded.update(|count| count + 1),
            Some(true) => self.passed.update(|count| count + 1),
            Some(false) => drop(self.counterexample.set(input.clone())),
        }
        holds
    }

    /// The result of a search, whose `tests` counts every input.
    pub fn of_search(&self) -> String {
        let failed = u64::from(self.counterexample.get().is_some());
        self.result(self.passed.get() + self.discarded.get() + failed)
    }

    /// The result of checking given inputs, whose `tests` counts those that passed.
    pub fn of_check(&self) -> String {
        self.result(self.passed.get())
    }

    fn result(&self, tests: u64) -> String {
        let time = self.start.elapsed().as_nanos();
        let passed = self.passed.get();
        let discarded = self.discarded.get();
        let verdict = match self.counterexample.get() {
            Some(input) => format!(r#""status": "found_bug", "counterexample": "{input}""#),
            None => r#""status": "passed""#.to_owned(),
        };
        format!(
            r#"{{{verdict}, "tests": {tests}, "passed": {passed}, "discarded": {discarded}, "time": "{time}ns"}}"#
        )
    }
}
