//! The user's consent to run where writes cannot be stopped.

use std::sync::atomic::{AtomicBool, Ordering};

/// With the value `1`, this variable gives the consent.
pub const UNCONTAINED_VARIABLE: &str = "TILTYARD_UNCONTAINED";

static CONSENT: AtomicBool = AtomicBool::new(false);

/// From now on, this process also starts trees that could change any file of the user's.
pub fn consent_to_run_uncontained() {
    CONSENT.store(true, Ordering::Relaxed);
}

/// Whether the consent has been given.
pub fn may_run_uncontained() -> bool {
    let is_exported = || std::env::var_os(UNCONTAINED_VARIABLE).is_some_and(|value| value == "1");
    CONSENT.load(Ordering::Relaxed) || is_exported()
}
