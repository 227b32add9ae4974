//! Headless Firefox, driven through its Marionette protocol on a loopback port.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use camino_tempfile::Utf8TempDir;
use serde_json::{Value, json};

use super::browser::{SETTLED, on_path};

const PATIENCE: Duration = Duration::from_secs(120);
/// It chooses its own port, and sends all its own requests to one that is closed.
const PREFERENCES: &str = r#"user_pref("marionette.port", 0);
user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", "127.0.0.1");
user_pref("network.proxy.http_port", 9);
user_pref("network.proxy.ssl", "127.0.0.1");
user_pref("network.proxy.ssl_port", 9);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.proxy.failover_direct", false);
user_pref("network.dns.disabled", true);
"#;

pub(super) struct Firefox {
    process: Child,
    stream: BufReader<TcpStream>,
    _profile: Utf8TempDir,
}

impl Firefox {
    /// `None` if this machine has no Firefox.
    pub(super) fn start() -> Result<Option<Self>> {
        let Some(program) = on_path(&["firefox-esr", "firefox"]) else {
            return Ok(None);
        };
        let profile = camino_tempfile::tempdir()?;
        fs::write(profile.path().join("user.js"), PREFERENCES)?;
        let mut process = Command::new(program)
            .args(["--headless", "--marionette", "--no-remote", "--profile"])
            .arg(profile.path())
            .env("HOME", profile.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let began = Instant::now();
        let stream = loop {
            let port = fs::read_to_string(profile.path().join("MarionetteActivePort"));
            match port.and_then(|port| TcpStream::connect(format!("127.0.0.1:{}", port.trim()))) {
                Ok(stream) => break stream,
                Err(_) if began.elapsed() < PATIENCE => {
                    std::thread::sleep(Duration::from_millis(50))
                }
                Err(error) => return Err(process.kill().err().unwrap_or(error).into()),
            }
        };
        stream.set_read_timeout(Some(PATIENCE))?;
        let mut firefox = Self {
            process,
            stream: BufReader::new(stream),
            _profile: profile,
        };
        firefox.receive()?;
        firefox.call("WebDriver:NewSession", json!({}))?;
        Ok(Some(firefox))
    }

    pub(super) fn call(&mut self, command: &str, parameters: Value) -> Result<Value> {
        let message = json!([0, 1, command, parameters]).to_string();
        write!(self.stream.get_mut(), "{}:{message}", message.len())?;
        let mut answer = self.receive()?;
        ensure!(answer[2].is_null(), "{message}: {answer}");
        Ok(answer[3]["value"].take())
    }

    /// The value of an expression, once the page has settled. The page forbids `eval`.
    pub(super) fn eval(&mut self, expression: &str) -> Result<Value> {
        let script = format!("return {SETTLED}.then(() => {expression})");
        self.call(
            "WebDriver:ExecuteScript",
            json!({"script": script, "args": []}),
        )
    }

    /// Presses real keys, as WebDriver encodes them.
    pub(super) fn type_keys(&mut self, keys: &str) -> Result<()> {
        let strokes = keys
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        let keyboard = json!({"type": "key", "id": "keys", "actions": Vec::from_iter(strokes)});
        self.call("WebDriver:PerformActions", json!({"actions": [keyboard]}))
            .map(drop)
    }

    /// A message is its length, a colon and JSON.
    fn receive(&mut self) -> Result<Value> {
        let mut length = Vec::new();
        self.stream.read_until(b':', &mut length)?;
        let mut message = vec![0; String::from_utf8(length)?.trim_end_matches(':').parse()?];
        self.stream.read_exact(&mut message)?;
        Ok(serde_json::from_slice(&message)?)
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        if self
            .call("Marionette:Quit", json!({"flags": ["eForceQuit"]}))
            .is_err()
        {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}
