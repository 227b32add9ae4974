//! The protocol through its public interface.
#![cfg(test)]

mod blocking;
mod harness;
mod properties;
mod tool;

use tiltyard_protocol::Subject;

/// Steps 1 to 5 for [`subject`].
const OPENING: &str = "BENCHMARK\n/s/src\n/s/bin\n2\n/s/bin\n/my lib/a.jar\n";

fn subject() -> Subject {
    let classpath = vec!["/s/bin".into(), "/my lib/a.jar".into()];
    Subject::new("/s/src".into(), "/s/bin".into(), classpath)
}
