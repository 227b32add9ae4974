//! `tiltyard doctor`.

use std::process::ExitCode;

use tiltyard_setup::doctor::{Finding, examine};

use crate::console::{printable, say};

/// Prints what this machine has. It is a failure if no contest can be run on it.
pub(crate) fn show(json: bool) -> anyhow::Result<ExitCode> {
    let findings = examine();
    let blocks = |finding: &Finding| finding.required && finding.fix.is_some();
    if json {
        let record = serde_json::json!({ "format": 1, "findings": findings });
        say(serde_json::to_string_pretty(&record)?);
    }
    for finding in findings.iter().filter(|_| !json) {
        let state = match finding.fix {
            None => "ok",
            Some(_) if blocks(finding) => "NEEDED",
            Some(_) => "absent",
        };
        let found = printable(&finding.found);
        say(format_args!("{state:7}{:12}{found}", finding.what));
        if let Some(fix) = &finding.fix {
            say(format_args!("{:19}{fix}", ""));
        }
    }
    Ok(ExitCode::from(u8::from(findings.iter().any(blocks))))
}
