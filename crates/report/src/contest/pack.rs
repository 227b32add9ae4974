//! Data for the page's scripts, which they unpack only when it is looked at.

use std::io::Write;

use base64::Engine;
use flate2::Compression;
use flate2::write::DeflateEncoder;
use serde::Serialize;

use crate::Error;

/// JSON, deflated, in Base64.
pub(super) fn pack(value: &impl Serialize) -> Result<String, Error> {
    let deflated = || {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(2));
        encoder.write_all(&serde_json::to_vec(value)?)?;
        encoder.finish()
    };
    let bytes = deflated().map_err(|cause| Error::Render(cause.into()))?;
    Ok(base64::engine::general_purpose::STANDARD.encode(bytes))
}
