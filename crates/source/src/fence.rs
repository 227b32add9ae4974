//! Java source inside a chat model's answer in Markdown.

use crate::{JavaTokens, outline};

const FENCE: &str = "```";

/// The fenced block with the most tests, on the lines where it stood. `None` if the text is not
/// Markdown.
pub fn without_markdown(text: &str) -> Option<String> {
    // Java has backticks only in comments and strings.
    if !text.contains(FENCE) || JavaTokens::of(text).all(|token| token != "`") {
        return None;
    }
    // The text outside the fences is a block too, since a model may omit the opening one.
    let mut blocks = vec![(0, String::new())];
    for (number, line) in text.split_inclusive('\n').enumerate() {
        let is_fence = line
            .trim_start_matches(['\u{feff}', ' ', '\t'])
            .starts_with(FENCE);
        match blocks.last_mut() {
            Some((_, block)) if !is_fence => block.push_str(line),
            _ => blocks.push((number + 1, String::new())),
        }
    }
    let (lines_before, code) = blocks.into_iter().max_by_key(|(_, block)| {
        let found = outline(block);
        let has_body = !found.types.is_empty() && block.contains('{');
        (has_body, found.tests, block.len())
    })?;
    Some("\n".repeat(lines_before) + &code)
}
