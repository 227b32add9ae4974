//! Finds the text of a method in a Java file.

use crate::JavaTokens;
use crate::members::{Member, MemberKind, Members};

/// The methods of one file.
pub struct Methods<'a> {
    text: &'a str,
    members: Vec<Member<'a>>,
}

impl<'a> Methods<'a> {
    /// Reads a file, which need not compile.
    pub fn of(text: &'a str) -> Self {
        let members = Members::of(text).all;
        Self { text, members }
    }

    /// The methods of this name that the class with this simple name declares, with their
    /// annotations and without their indentation.
    pub fn source(&self, class: &str, method: &str) -> Option<String> {
        let mut found = Vec::new();
        for (index, member) in self.members.iter().enumerate() {
            // A type comes after its members, so the first one around a member is the innermost.
            let around =
                |it: &&Member<'_>| it.kind == MemberKind::Type && it.span.start < member.span.start;
            let owner = || self.members[index..].iter().find(around).map(|it| it.name);
            if member.kind == MemberKind::Other && member.name == method && owner() == Some(class) {
                found.push(self.unindented(member));
            }
        }
        (!found.is_empty()).then(|| found.join("\n\n"))
    }

    /// The simple name of the class that `class` extends.
    pub fn parent(&self, class: &str) -> Option<&'a str> {
        let own = self
            .members
            .iter()
            .find(|it| it.kind == MemberKind::Type && it.name == class)?;
        let mut depth = 0;
        let outside_generics = JavaTokens::of(&self.text[own.span.clone()])
            .skip_while(|token| *token != "class")
            .filter(|&token| {
                depth += i32::from(token == "<") - i32::from(token == ">");
                depth == 0 && token != ">"
            });
        let head = outside_generics.take_while(|token| !matches!(*token, "{" | "implements"));
        head.skip_while(|token| *token != "extends").skip(1).last()
    }

    fn unindented(&self, member: &Member<'_>) -> String {
        let before = self.text[..member.span.start]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        let indent = &before[..before.len() - before.trim_start().len()];
        let lines = self.text[member.span.clone()].lines();
        Vec::from_iter(lines.map(|line| line.strip_prefix(indent).unwrap_or(line))).join("\n")
    }
}

#[test]
fn a_method_is_found_in_its_own_class_only() {
    let text = "@RunWith(X.class) class T<A extends B> extends p.Base<A> implements I {\r\n  @Test void a() {\r\n    x();\r\n  }\r\n\
        class In { @Test void a() { y(); } } }";
    let methods = Methods::of(text);
    assert_eq!(
        methods.source("T", "a").unwrap(),
        "@Test void a() {\n  x();\n}"
    );
    assert_eq!(
        methods.source("In", "a").unwrap(),
        "@Test void a() { y(); }"
    );
    assert_eq!(methods.source("T", "x"), None);
    assert_eq!(
        [methods.parent("T"), methods.parent("In")],
        [Some("Base"), None]
    );
}
