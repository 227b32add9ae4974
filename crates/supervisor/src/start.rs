//! The ways to start a [`Command`], each with the layers that the machine has.

use std::time::Duration;

use crate::active::ActiveLayers;
use crate::spawn::{Channel, GRACE};
use crate::{Command, Error, Outcome, Process};

impl Command {
    /// Runs the program without input for at most `limit`, capturing both of its streams.
    pub fn run(&self, limit: Duration) -> Result<Outcome, Error> {
        self.run_in(self.active()?, limit)
    }

    /// Like [`Command::run`], but no time counts in which any of the tree waits for a core.
    pub fn run_fairly(&self, limit: Duration) -> Result<Outcome, Error> {
        let mut process = self.launch()?;
        process.wait_fairly(limit)?;
        process.stop_over_budget(GRACE)
    }

    /// Starts the program without input, capturing both of its streams.
    pub fn launch(&self) -> Result<Process, Error> {
        self.spawn(self.active()?, Channel::None)
    }

    /// Starts the program for a *conversation*: [`Process::send`] writes to its standard input, and
    /// [`Process::receive`] reads its standard output. Standard error is captured.
    pub fn start(&self) -> Result<Process, Error> {
        self.spawn(self.active()?, Channel::StandardStreams)
    }

    /// Like [`Command::start`], on two extra pipes, so that printing cannot disturb the conversation.
    /// Their paths are in `TILTYARD_REQUESTS` and `TILTYARD_REPLIES`. Both standard streams are captured.
    pub fn start_aside(&self) -> Result<Process, Error> {
        self.spawn(self.active()?, Channel::ExtraPipes)
    }

    fn active(&self) -> Result<ActiveLayers<'static>, Error> {
        let Some(containment) = &self.containment else {
            return Ok(ActiveLayers::default());
        };
        containment.layers.require_protection()?;
        Ok(ActiveLayers::of(containment))
    }
}
