//! Noticing that a job was suspended, which is how some clusters pre-empt.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const GLANCE: Duration = Duration::from_millis(100);
/// As for a tool's clock.
const LONGEST_ABSENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Vigil {
    /// When the process last came back.
    woke: Mutex<Option<Instant>>,
}

impl Vigil {
    /// Watches the clock until the other end is dropped.
    pub(super) fn keep(&self, until: &Receiver<()>) {
        let mut last = Instant::now();
        while until.recv_timeout(GLANCE) == Err(RecvTimeoutError::Timeout) {
            let now = Instant::now();
            if now - std::mem::replace(&mut last, now) > LONGEST_ABSENCE {
                self.wake();
            }
        }
    }

    pub(super) fn wake(&self) {
        *self.woke.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }

    pub(super) fn was_broken_since(&self, since: Instant) -> bool {
        *self.woke.lock().unwrap_or_else(PoisonError::into_inner) > Some(since)
    }
}
