//! Headless Chromium, driven through the DevTools protocol on a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use camino_tempfile::Utf8TempDir;
use serde_json::{Value, json};

const NAMES: [&str; 4] = [
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
];
const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync";
/// Resolves once no panel waits for its data.
pub(crate) const SETTLED: &str = "new Promise(function wait(done) {
    document.readyState === 'complete' && !document.querySelector('[aria-busy]') ? done() : setTimeout(wait, 2, done);
})";

pub(crate) struct Browser {
    process: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    session: Option<Value>,
    calls: u64,
    events: Vec<Value>,
    _profile: Utf8TempDir,
}

/// The first of these programs that is on the `PATH`.
pub(crate) fn on_path(names: &[&str]) -> Option<Utf8PathBuf> {
    let path = std::env::var("PATH").ok()?;
    let places = |name| {
        path.split(':')
            .map(move |dir| Utf8Path::new(dir).join(name))
    };
    names.iter().flat_map(places).find(|file| file.is_file())
}

impl Browser {
    /// `None` if this machine has no Chromium.
    pub(crate) fn start() -> Result<Option<Self>> {
        let Some(program) = on_path(&NAMES) else {
            return Ok(None);
        };
        let profile = camino_tempfile::tempdir()?;
        // Chromium reads descriptor 3 and writes 4, and ends when they close.
        let mut process = Command::new("sh")
            .args([
                "-c",
                r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#,
            ])
            .arg(program)
            .args(FLAGS.split_whitespace())
            .args(
                rustix::process::geteuid()
                    .is_root()
                    .then_some("--no-sandbox"),
            )
            .arg(format!("--user-data-dir={}", profile.path()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(process.stdout.take().context("no pipe")?);
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let all = output
                .split(0)
                .map_while(|bytes| serde_json::from_slice(&bytes.ok()?).ok());
            all.map(|message| sender.send(message))
                .all(|sent| sent.is_ok())
        });
        let mut browser = Self {
            input: process.stdin.take().context("no pipe")?,
            process,
            messages,
            session: None,
            calls: 0,
            events: Vec::new(),
            _profile: profile,
        };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))?;
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", attach)?["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}))?;
        }
        Ok(Some(browser))
    }

    pub(crate) fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": params});
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        self.input.write_all(format!("{call}\0").as_bytes())?;
        loop {
            let mut message = self.next()?;
            if message["id"] == self.calls {
                ensure!(message["error"].is_null(), "{method}: {message}");
                return Ok(message["result"].take());
            }
            self.events.push(message);
        }
    }

    /// Loads a page in a window of that width, and waits until it is drawn.
    pub(crate) fn open(&mut self, page: &Utf8Path, width: u32) -> Result<()> {
        let window =
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", window)?;
        // To the same page, another address would load nothing.
        self.load("Page.navigate", json!({"url": "about:blank"}))?;
        self.load("Page.navigate", json!({"url": format!("file://{page}")}))
    }

    /// Calls a method that loads a page, and waits until that is drawn.
    pub(crate) fn load(&mut self, method: &str, params: Value) -> Result<()> {
        self.events.clear();
        self.call(method, params)?;
        while !self
            .events
            .iter()
            .any(|event| event["method"] == "Page.loadEventFired")
        {
            let event = self.next()?;
            self.events.push(event);
        }
        self.eval("0").map(drop)
    }

    /// The value of a script, once the page has settled.
    pub(crate) fn eval(&mut self, script: &str) -> Result<Value> {
        self.evaluate(SETTLED)?;
        self.evaluate(script)
    }

    fn evaluate(&mut self, script: &str) -> Result<Value> {
        // In a block, a script's constants do not outlive it.
        let params = json!({"expression": format!("{{ {script} }}"), "awaitPromise": true, "returnByValue": true});
        let mut answer = self.call("Runtime.evaluate", params)?;
        ensure!(answer["exceptionDetails"].is_null(), "{script}: {answer}");
        Ok(answer["result"]["value"].take())
    }

    /// Since the page was opened: what it logged or threw, and what it asked for but itself.
    pub(crate) fn errors_and_requests(&self) -> Vec<&Value> {
        let bad = |event: &&Value| match event["method"].as_str().unwrap_or_default() {
            "Runtime.exceptionThrown" | "Runtime.consoleAPICalled" | "Log.entryAdded" => true,
            "Page.javascriptDialogOpening" => true,
            "Network.requestWillBeSent" => event["params"]["type"] != "Document",
            _ => false,
        };
        self.events.iter().filter(bad).collect()
    }

    fn next(&self) -> Result<Value> {
        let message = self.messages.recv_timeout(Duration::from_secs(120));
        message.context("Chromium does not answer")
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = None;
        if self.call("Browser.close", json!({})).is_err() {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}
