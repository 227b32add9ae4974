//! Text within XML.

/// For an element's content, or an attribute in double quotes.
pub(super) fn escape(text: &str) -> String {
    let text = text
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;");
    // XML 1.0 has no way to write most control characters.
    text.replace(
        |sign: char| sign.is_control() || matches!(sign, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}
