//! A page in a browser, used as a reader would.

use camino::Utf8Path;
use serde_json::{Value, json};

use super::browser::Browser;
use super::firefox::Firefox;
use super::support::skip;

/// Each key's name, its code for Chromium, and its character for Firefox.
const KEYS: [(&str, u8, char); 5] = [
    ("Tab", 9, '\u{e004}'),
    ("Enter", 13, '\u{e006}'),
    ("Home", 36, '\u{e011}'),
    ("ArrowRight", 39, '\u{e014}'),
    ("ArrowDown", 40, '\u{e015}'),
];

/// In Chromium, it fails the test if a page logs an error or makes a request.
pub(super) enum PageReader {
    Chromium(Browser),
    Firefox(Firefox),
}

impl PageReader {
    pub(super) fn new() -> Option<Self> {
        let browser = Browser::start().unwrap();
        if browser.is_none() {
            skip("Chromium");
        }
        browser.map(Self::Chromium)
    }

    /// Chromium and Firefox, as far as they are there.
    pub(super) fn both() -> impl Iterator<Item = Self> {
        let firefox = std::iter::once_with(|| {
            let browser = Firefox::start().unwrap();
            if browser.is_none() {
                skip("Firefox");
            }
            browser.map(Self::Firefox)
        });
        Self::new().into_iter().chain(firefox.flatten())
    }

    /// `page` may end in an address. Firefox keeps its own width.
    pub(super) fn open(&mut self, page: &Utf8Path, width: u32) {
        self.assert_quiet();
        match self {
            Self::Chromium(browser) => browser.open(page, width).unwrap(),
            Self::Firefox(browser) => {
                for url in ["about:blank".into(), format!("file://{page}")] {
                    browser
                        .call("WebDriver:Navigate", json!({"url": url}))
                        .unwrap();
                }
            }
        }
    }

    pub(super) fn reload(&mut self) {
        self.eval("0");
        self.assert_quiet();
        match self {
            Self::Chromium(browser) => browser.load("Page.reload", json!({})).unwrap(),
            Self::Firefox(browser) => drop(browser.call("WebDriver:Refresh", json!({})).unwrap()),
        }
    }

    /// Goes so many steps forward in the history, or back.
    pub(super) fn go(&mut self, steps: i32) {
        self.eval(&format!("new Promise(done => {{ window.addEventListener('popstate', () => done(0), {{ once: true }}); history.go({steps}); }})"));
    }

    pub(super) fn eval(&mut self, script: &str) -> Value {
        match self {
            Self::Chromium(browser) => browser.eval(script).unwrap(),
            Self::Firefox(browser) => browser.eval(script).unwrap(),
        }
    }

    /// The text of each element that matches.
    pub(super) fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!("document.querySelectorAll({})", json!(selector));
        let script = format!("[...{all}].map(one => one.textContent.trim())");
        serde_json::from_value(self.eval(&script)).unwrap()
    }

    pub(super) fn text(&mut self, selector: &str) -> String {
        self.texts(selector).join("|")
    }

    pub(super) fn focus(&mut self, selector: &str) {
        let selector = json!(selector);
        self.eval(&format!("document.querySelector({selector}).focus()"));
    }

    /// Presses Enter on an element, and checks that something still has the focus.
    #[track_caller]
    pub(super) fn activate(&mut self, selector: &str) {
        self.focus(selector);
        self.press("Enter");
        self.assert_has_focus();
    }

    #[track_caller]
    pub(super) fn assert_has_focus(&mut self) {
        let check =
            "document.activeElement !== document.body && document.activeElement.checkVisibility()";
        assert_eq!(self.eval(check), true);
    }

    /// Presses real keys, given by name and separated by blanks.
    pub(super) fn press(&mut self, keys: &str) {
        for key in keys.split(' ') {
            let &(_, code, character) = KEYS.iter().find(|(name, ..)| *name == key).unwrap();
            let text = if key == "Enter" { "\r" } else { "" };
            match self {
                Self::Firefox(browser) => browser.type_keys(&character.to_string()).unwrap(),
                Self::Chromium(browser) => {
                    for kind in ["keyDown", "keyUp"] {
                        let event = json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text});
                        browser.call("Input.dispatchKeyEvent", event).unwrap();
                    }
                }
            }
        }
    }

    /// Types over what a field holds.
    pub(super) fn enter(&mut self, selector: &str, text: &str) {
        self.focus(selector);
        self.eval("document.activeElement.select()");
        match self {
            Self::Chromium(browser) => drop(
                browser
                    .call("Input.insertText", json!({"text": text}))
                    .unwrap(),
            ),
            Self::Firefox(browser) => browser.type_keys(text).unwrap(),
        }
    }

    /// Chooses the option with this value in a list.
    pub(super) fn choose(&mut self, selector: &str, value: &str) {
        self.focus(selector);
        let value = json!(value);
        self.eval(&format!("Object.assign(document.activeElement, {{ value: {value} }}).dispatchEvent(new Event('input'))"));
    }

    /// The content of the file that a button saves. Chromium only.
    pub(super) fn download(&mut self, selector: &str) -> String {
        let folder = camino_tempfile::tempdir().unwrap();
        if let Self::Chromium(browser) = self {
            let behaviour = json!({"behavior": "allow", "downloadPath": folder.path()});
            browser.call("Page.setDownloadBehavior", behaviour).unwrap();
        }
        self.activate(selector);
        let saved = (0..400).find_map(|_| {
            // Chromium drops a page's downloads beyond ten in a second.
            std::thread::sleep(std::time::Duration::from_millis(150));
            let file =
                tiltyard_files::entries(folder.path()).find(|it| it.extension() == Some("csv"))?;
            std::fs::read_to_string(file)
                .ok()
                .filter(|text| !text.is_empty())
        });
        saved.unwrap()
    }

    fn assert_quiet(&self) {
        if let Self::Chromium(browser) = self {
            assert_eq!(browser.errors_and_requests(), Vec::<&Value>::new());
        }
    }
}

impl Drop for PageReader {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.assert_quiet();
        }
    }
}
