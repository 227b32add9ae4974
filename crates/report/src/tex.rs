//! Any text as LaTeX that prints it, with pdflatex and its default fonts.

/// Defines what prints a character that pdflatex has no font for: its code point, in a box as wide
/// as a letter. XeTeX and LuaTeX get the character itself, and a paper can define it otherwise.
pub(crate) const FALLBACK: &str = r"\providecommand{\TiltyardDigits}[2]{#1#2\\}%
\providecommand{\TiltyardChar}[2]{\ifdefined\Umathchar#2\else
  \resizebox{0.6em}{!}{\fboxsep=1pt\fbox{\shortstack{\TiltyardDigits#1}}}\fi}%
";

/// The letters from À to ž that LaTeX's default font encoding lacks, or takes from other fonts.
const NOT_IN_OT1: &str = "Ð×Þð÷þĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų";

pub(crate) fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut before = ' ';
    for character in crate::terminal::printable(text).chars() {
        match character {
            '#' | '%' | '&' | '_' | '{' | '}' => out.extend(['\\', character]),
            '$' => out.push_str("\\textup{\\char36}"),
            '"' => out.push_str("\\texttt{\\char34}"),
            '\\' => out.push_str("\\textbackslash{}"),
            '~' => out.push_str("\\textasciitilde{}"),
            '^' => out.push_str("\\textasciicircum{}"),
            '<' => out.push_str("\\textless{}"),
            '>' => out.push_str("\\textgreater{}"),
            '|' => out.push_str("\\textbar{}"),
            // These would be taken for options of the `\\` before them.
            '[' | ']' | '*' => out.extend(['{', character, '}']),
            // These would join the character before them in a ligature.
            '`' => out.push_str("{}`"),
            '-' | '\'' | ',' if character == before => out.extend(['{', '}', character]),
            '−' => out.push_str("$-$"),
            '±' => out.push_str("$\\pm$"),
            '–' => out.push_str("\\textendash{}"),
            '…' => out.push_str("\\dots{}"),
            ' '..='~' => out.push(character),
            'À'..='ž' if !NOT_IN_OT1.contains(character) => out.push(character),
            other => out += &format!("\\TiltyardChar{{{:04X}}}{{{other}}}", u32::from(other)),
        }
        before = character;
    }
    out
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn nothing_is_left_for_tex_to_obey() {
        assert_eq!(escape("a_b%--é"), "a\\_b\\%-{}-é");
        assert_eq!(escape("\\input{x}"), "\\textbackslash{}input\\{x\\}");
        assert_eq!(
            escape("[工\n"),
            "{[}\\TiltyardChar{5DE5}{工}\\TiltyardChar{FFFD}{\u{fffd}}"
        );
    }
}
