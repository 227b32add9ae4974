//! Noticing that a job was suspended, which is how some clusters pre-empt.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const CLOCK_CHECK: Duration = Duration::from_millis(100);
/// A longer gap between two looks at the clock is a suspension, as it is for a tool's clock.
const LONGEST_ABSENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct SuspendDetector {
    /// When the process last came back.
    resumed: Mutex<Option<Instant>>,
}

impl SuspendDetector {
    /// Watches the clock until the sender of `until` is dropped.
    pub(crate) fn watch(&self, until: &Receiver<()>) {
        let mut last = Instant::now();
        while until.recv_timeout(CLOCK_CHECK) == Err(RecvTimeoutError::Timeout) {
            let now = Instant::now();
            if now - std::mem::replace(&mut last, now) > LONGEST_ABSENCE {
                self.note_resumed();
            }
        }
    }

    pub(crate) fn note_resumed(&self) {
        *self.resumed.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }

    pub(crate) fn was_suspended_since(&self, since: Instant) -> bool {
        *self.resumed.lock().unwrap_or_else(PoisonError::into_inner) > Some(since)
    }
}
