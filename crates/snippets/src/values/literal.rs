//! One line of input values as Java's arguments.

use std::fmt::Write as _;

use serde_json::Value;

use super::json;

/// For any other type, a string is the name of a constant.
const ABOVE_STRING: [&str; 4] = [
    "java.lang.Object",
    "java.lang.CharSequence",
    "java.lang.Comparable",
    "java.io.Serializable",
];

/// What SETTE calls a snippet with if a tool finds no input.
fn default(kind: &str) -> Value {
    match kind {
        "byte" | "short" | "int" | "long" | "float" | "double" => 1.into(),
        "boolean" => false.into(),
        "char" => " ".into(),
        _ => Value::Null,
    }
}

/// A line that has those values.
pub(super) fn example(kinds: &[String]) -> String {
    Value::from_iter(kinds.iter().map(|kind| default(kind))).to_string()
}

/// As Java, and whether that is sure to compile.
pub(super) fn arguments(line: &str, kinds: &[String]) -> Result<(String, bool), String> {
    let mend = |problem| format!("{problem}; write a line such as {}", example(kinds));
    let values = json::array(line).map_err(mend)?;
    if values.len() != kinds.len() {
        return Err(format!(
            "it has {} value(s), and the snippet takes ({})",
            values.len(),
            kinds.join(", ")
        ));
    }
    let mut is_sure = true;
    let each = values
        .iter()
        .zip(kinds)
        .map(|(value, kind)| literal(value, &kind.replace('$', "."), &mut is_sure));
    Ok((each.collect::<Result<Vec<_>, _>>()?.join(", "), is_sure))
}

fn literal(value: &Value, kind: &str, is_sure: &mut bool) -> Result<String, String> {
    let boxed = match kind.strip_prefix("java.lang.").unwrap_or_default() {
        "Integer" => Some("int".into()),
        "Character" => Some("char".into()),
        name @ ("Boolean" | "Byte" | "Short" | "Long" | "Float" | "Double") => {
            Some(name.to_lowercase())
        }
        _ => None,
    };
    let is_primitive = default(kind) != Value::Null;
    let found = match (value, kind.strip_suffix("[]")) {
        (Value::Object(fields), _) => {
            *is_sure = false;
            let code = fields
                .get("java")
                .filter(|_| fields.len() == 1)
                .and_then(Value::as_str);
            code.map(|code| format!("({code})"))
        }
        _ if is_primitive => primitive(value, kind),
        (Value::Null, _) => Some(format!("({kind}) null")),
        (Value::Array(items), Some(element)) => {
            let items = items.iter().map(|item| literal(item, element, is_sure));
            Some(format!(
                "new {kind} {{{}}}",
                items.collect::<Result<Vec<_>, _>>()?.join(", ")
            ))
        }
        (_, Some(_)) | (Value::Array(_), _) => None,
        _ if boxed.is_some() => boxed
            .and_then(|bare| primitive(value, &bare))
            .map(|bare| format!("{kind}.valueOf({bare})")),
        (Value::String(text), _) if kind == "java.lang.String" => Some(quoted(text)),
        _ if kind == "java.lang.String" => None,
        (Value::String(text), _) if !ABOVE_STRING.contains(&kind) => {
            *is_sure = false;
            Some(format!("{kind}.valueOf({})", quoted(text)))
        }
        // The type may be Object, Number or Comparable, and the compiler knows what fits.
        _ => {
            *is_sure = false;
            let natural = ["boolean", "int", "long", "double"]
                .into_iter()
                .find_map(|bare| primitive(value, bare));
            value.as_str().map(quoted).or(natural)
        }
    };
    found.ok_or_else(|| {
        format!(
            "{:.60} is no {kind}; write one, or {{\"java\": \"EXPRESSION\"}}",
            value.to_string()
        )
    })
}

fn primitive(value: &Value, kind: &str) -> Option<String> {
    let whole = |bits: u32| {
        value
            .as_i64()
            .filter(|number| matches!(number >> (bits - 1), 0 | -1))
    };
    Some(match (kind, value.as_str()) {
        ("boolean", _) => value.as_bool()?.to_string(),
        ("byte", _) => format!("(byte) {}", whole(8)?),
        ("short", _) => format!("(short) {}", whole(16)?),
        ("int", _) => whole(32)?.to_string(),
        ("long", _) => format!("{}L", whole(64)?),
        ("char", Some(text)) => match Vec::from_iter(text.encode_utf16())[..] {
            [unit] => format!("(char) {unit}"),
            _ => return None,
        },
        ("char", None) => format!("(char) {}", u16::try_from(value.as_u64()?).ok()?),
        (_, Some("NaN")) => format!("({kind}) java.lang.Double.NaN"),
        (_, Some("Infinity")) => format!("({kind}) java.lang.Double.POSITIVE_INFINITY"),
        (_, Some("-Infinity")) => format!("({kind}) java.lang.Double.NEGATIVE_INFINITY"),
        ("float", _) if (value.as_f64()? as f32).is_infinite() => return None,
        _ => format!("({kind}) {:e}", value.as_f64()?),
    })
}

/// In octal where it can be, since javac reads `\u000a` as the end of the line.
fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for unit in text.encode_utf16() {
        let _ = match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') if !b"\"\\".contains(&byte) => literal.write_char(byte.into()),
            Ok(byte) => write!(literal, "\\{byte:03o}"),
            Err(_) => write!(literal, "\\u{unit:04x}"),
        };
    }
    literal + "\""
}

#[cfg(test)]
mod tests {
    fn arguments(line: &str, kinds: &str) -> Result<(String, bool), String> {
        super::arguments(line, &Vec::from_iter(kinds.split(' ').map(String::from)))
    }

    #[test]
    fn values_become_literals_of_their_parameters_types() {
        for (line, kinds, java, is_sure) in [
            (
                "[-128, -9223372036854775808, \"é\", 10]",
                "byte long char char",
                "(byte) -128, -9223372036854775808L, (char) 233, (char) 10",
                true,
            ),
            (
                "[-0, NaN, \"-Infinity\", 3]",
                "double float double double",
                "(double) -0e0, (float) java.lang.Double.NaN, (double) java.lang.Double.NEGATIVE_INFINITY, (double) 3e0",
                true,
            ),
            (
                "[[[1], null], 7]",
                "int[][] java.lang.Long",
                "new int[][] {new int[] {1}, (int[]) null}, java.lang.Long.valueOf(7L)",
                true,
            ),
            (
                r#"["\"); x(\n\\u😀"]"#,
                "java.lang.String",
                r#""\042); x(\012\134u\ud83d\ude00""#,
                true,
            ),
            (
                r#"["NEW", {"java": "new B()"}, 5, "s"]"#,
                "java.lang.Thread$State p.B java.lang.Object java.io.Serializable",
                r#"java.lang.Thread.State.valueOf("NEW"), (new B()), 5, "s""#,
                false,
            ),
        ] {
            assert_eq!(arguments(line, kinds), Ok((java.into(), is_sure)));
        }
    }

    #[test]
    fn a_value_that_does_not_fit_is_named() {
        for (line, kinds, said) in [
            ("[128]", "byte", "128 is no byte"),
            ("[1.5]", "int", "1.5 is no int"),
            ("[1e39]", "float", "is no float"),
            ("[1e999]", "double", "1e999 is no number"),
            (&"[".repeat(100_000), "int[]", "it is longer than 64 KiB"),
            ("[null]", "int", "null is no int"),
            ("[\"ab\"]", "char", "\"ab\" is no char"),
            ("[1]", "java.lang.String", "1 is no java.lang.String"),
            (
                "[1]",
                "int int",
                "it has 1 value(s), and the snippet takes (int, int)",
            ),
            ("1, x", "int boolean", "such as [1,false]"),
            (&"[".repeat(9999), "int[]", "it is not a JSON array"),
        ] {
            let problem = arguments(line, kinds).unwrap_err();
            assert!(problem.contains(said), "{problem}");
        }
    }
}
