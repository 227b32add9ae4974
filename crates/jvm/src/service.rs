//! The warm JVMs that compile and analyse. Each serves several threads at once, since warming one
//! up costs more than most suites take to compile.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use tiltyard_jdk::Jdk;

use crate::jvm_options::JVM_OPTIONS;
use crate::jvm_process::{JvmOutput, JvmProcess};
use crate::{Error, Toolkit, class_archive};

const LIMIT: Duration = Duration::from_secs(60 * 60);
/// A JVM's garbage collector stops all its threads, so more clients would only wait for each other.
const CLIENTS_PER_JVM: usize = 4;
/// How long a client listens before the others get their turn.
const TURN: Duration = Duration::from_millis(2);

#[derive(Default)]
pub(crate) struct Services(Mutex<Vec<(Jdk, Arc<Mutex<Service>>)>>);

struct Service {
    jvm: JvmProcess,
    requests: u64,
    replies: HashMap<String, String>,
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
        let service = self.find_or_start(toolkit, jdk)?;
        let failed = |how| Error::Measuring(format!("the step `{operation}` failed: {how}"));
        let line = ask(&service, &format!("{operation} {request}")).map_err(|error| {
            let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            all.retain(|(_, other)| !Arc::ptr_eq(other, &service));
            match error {
                Error::Measuring(how) => failed(how),
                other => other,
            }
        })?;
        let reply: Result<T, String> =
            serde_json::from_str(&line).map_err(|error| failed(error.to_string()))?;
        reply.map_err(Error::Measuring)
    }

    fn find_or_start(&self, toolkit: &Toolkit, jdk: &Jdk) -> Result<Arc<Mutex<Service>>, Error> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let free = |service| Arc::strong_count(service) <= CLIENTS_PER_JVM;
        let on_jdk = all.iter().filter(|(its, _)| its == jdk);
        if let Some(service) = on_jdk.map(|(_, service)| service).find(|it| free(*it)) {
            return Ok(service.clone());
        }
        let entries: Vec<_> = toolkit.services.iter().map(|jar| jar.as_str()).collect();
        // javac recurses through long expressions.
        let options = ["-Xss16m", "-Xms384m", "-cp", &entries.join(":")];
        let java = jdk.command("java").args(JVM_OPTIONS).args(options);
        // Otherwise each service would leave a socket in /tmp.
        let java = java.arg("-XX:+DisableAttachMechanism");
        let archive = class_archive::obtain(toolkit, jdk, &java);
        let java = java.args(archive.map(|archive| format!("-XX:SharedArchiveFile={archive}")));
        let jvm = JvmProcess::start(&java.arg("tiltyard.services.Service"))?;
        let service = Arc::new(Mutex::new(Service {
            jvm,
            requests: 0,
            replies: HashMap::new(),
        }));
        all.push((jdk.clone(), service.clone()));
        Ok(service)
    }
}

fn ask(service: &Mutex<Service>, request: &str) -> Result<String, Error> {
    let hold = || service.lock().unwrap_or_else(PoisonError::into_inner);
    let start = Instant::now();
    let mut held = hold();
    held.requests += 1;
    let request_id = held.requests.to_string();
    held.jvm.send(&format!("{request_id} {request}"));
    while start.elapsed() < LIMIT {
        match held.jvm.read_line_within(TURN)? {
            JvmOutput::Line(line) => {
                let (whose, reply) = line.split_once(' ').unwrap_or_default();
                held.replies.insert(whose.into(), reply.into());
            }
            JvmOutput::Gone(how) | JvmOutput::Killed(how) => return Err(Error::Measuring(how)),
            JvmOutput::Silence => {
                // The lock is not fair: without a pause, this thread would take it again.
                drop(held);
                std::thread::sleep(TURN / 2);
                held = hold();
            }
        }
        if let Some(reply) = held.replies.remove(&request_id) {
            return Ok(reply);
        }
    }
    Err(Error::Measuring(format!("it took over {LIMIT:?}")))
}
