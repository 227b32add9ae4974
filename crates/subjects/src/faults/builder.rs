//! What building and proving faults have in common.

use std::sync::{Mutex, OnceLock, PoisonError};

use tiltyard_jvm::{Measurer, Settings, Toolkit};
use tiltyard_results::Event;

use crate::{Error, SubjectBuilder};

/// Builds faults and proves them, any number at a time. No JVM starts for what is in the cache.
pub struct FaultBuilder<'a> {
    pub(super) subjects: SubjectBuilder<'a>,
    pub(super) settings: Settings,
    measurer: OnceLock<Measurer>,
    opening: Mutex<()>,
}

impl<'a> FaultBuilder<'a> {
    /// Tests are run as `settings` say, but without mutants.
    pub fn new(subjects: SubjectBuilder<'a>, settings: &Settings) -> Self {
        Self {
            subjects,
            settings: Settings {
                skip_mutation: true,
                full_matrix: false,
                ..settings.clone()
            },
            measurer: OnceLock::new(),
            opening: Mutex::default(),
        }
    }

    /// The measurer that runs the developers' tests.
    pub fn measurer(&self) -> Result<&Measurer, Error> {
        let _opening = self.opening.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(measurer) = self.measurer.get() {
            return Ok(measurer);
        }
        let SubjectBuilder { jdk, progress } = self.subjects;
        let building = || progress(Event::Waiting("building the Java part with Maven, once"));
        let toolkit = Toolkit::obtain(Some(jdk), building)?;
        let opened = Measurer::open(toolkit, Some(jdk.clone()), self.settings.clone())?;
        Ok(self.measurer.get_or_init(|| opened))
    }
}
