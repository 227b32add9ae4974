//! The warm JVMs that compile and analyse: as many as are ever needed at once.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::arena::{JVM_OPTIONS, join};
use crate::link::{Heard, Link};
use crate::{Error, Jdk, Toolkit};

const LIMIT: Duration = Duration::from_secs(30 * 60);

#[derive(Default)]
pub(crate) struct Services {
    idle: Mutex<Vec<(Jdk, Link)>>,
}

impl Services {
    /// Asks a service on `jdk`. A refusal is [`Error::Measuring`].
    pub(crate) fn call<T: DeserializeOwned>(
        &self,
        toolkit: &Toolkit,
        jdk: &Jdk,
        operation: &str,
        request: &serde_json::Value,
    ) -> Result<T, Error> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let warm = idle().extract_if(.., |(its, _)| its == jdk).next();
        let mut link = match warm {
            Some((_, link)) => link,
            None => Link::start(&jdk.command("java").args(JVM_OPTIONS).args([
                // javac recurses through long expressions.
                "-Xss16m",
                "-Xms256m",
                "-cp",
                &join(&toolkit.services)?,
                "tiltyard.services.Service",
            ]))?,
        };
        link.send(&format!("{operation} {request}"));
        let since = link.mark();
        let failed =
            |how: String| Error::Measuring(format!("the step `{operation}` failed: {how}"));
        let reply: Result<T, String> = match link.listen(since, LIMIT)? {
            Heard::Line(line) => {
                serde_json::from_str(&line).map_err(|error| failed(error.to_string()))?
            }
            Heard::Silence => return Err(failed(format!("it took over {LIMIT:?}"))),
            Heard::Gone(how) => return Err(failed(how)),
        };
        if reply.is_ok() {
            idle().push((jdk.clone(), link));
        }
        reply.map_err(Error::Measuring)
    }
}
