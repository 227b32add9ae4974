//! One run of the tests, in a fresh JVM or a forked one. Both engines are built on this.

mod fresh;
mod reader;
mod runner;
mod test_run;
mod timeout;

pub(crate) use self::fresh::{FreshJvm, confirmed, erratic_tests_error};
pub(crate) use self::reader::{HANGS, RunReader, StopReason};
pub(crate) use self::runner::{RunUntil, TestRunner};
pub(crate) use self::test_run::{Failure, RunPart, TestRun, broken, mutant_result};
pub(crate) use self::timeout::{StepTimes, TimeLimit};
