//! `invocation.json`: how the campaign was last started.

use camino::Utf8Path;
use serde::Deserialize;
use serde_json::json;

use super::file::Campaign;
use crate::{Error, files};

pub(crate) const FILE: &str = "invocation.json";
const FORMAT: u32 = 1;

pub(super) fn refuse_foreign(out: &Utf8Path) -> Result<(), Error> {
    #[derive(Deserialize)]
    #[expect(dead_code, reason = "only the shape is asked for")]
    struct Shape {
        command: Vec<String>,
        campaign: String,
    }
    let path = out.join(FILE);
    let is_ours = |_: &str| files::read_record::<Shape>(&path, FORMAT, "").is_ok();
    Ok(files::refuse_foreign(&path, is_ours, "name another --out")?)
}

pub(super) fn write(out: &Utf8Path, campaign: &Campaign, command: &[String]) -> Result<(), Error> {
    let invocation = json!({
        "format": FORMAT,
        "command": Vec::from_iter(command.iter().map(|word| campaign.blot(word))),
        "campaign": campaign.public_text(),
        "hides_env": true,
    });
    Ok(files::write_json(&out.join(FILE), &invocation)?)
}
