//! Cuts a Java file into its imports, types, methods and fields. It goes by brackets alone, so that
//! a mistake inside one member does not hide the others.

use std::ops::Range;

use crate::JavaTokens;
use crate::outline::TEST_ANNOTATIONS;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum MemberKind {
    Package,
    Import,
    Type,
    /// A method, a field or an initialiser.
    #[default]
    Other,
}

/// A declaration, with its annotations.
#[derive(Debug, Default)]
pub(crate) struct Member<'a> {
    pub(crate) span: Range<usize>,
    pub(crate) kind: MemberKind,
    /// Empty if it has none.
    pub(crate) name: &'a str,
    pub(crate) is_public: bool,
    pub(crate) is_top_level: bool,
    /// Whether it lacks a closing brace, or has one too many.
    pub(crate) is_unbalanced: bool,
}

/// The members of a file.
#[derive(Default)]
pub(crate) struct Members<'a> {
    /// In the order in which they end, so a member comes before the type that it is in.
    pub(crate) all: Vec<Member<'a>>,
    /// The types whose bodies have not ended, outermost first.
    open_types: Vec<Member<'a>>,
    /// How many of those the file leaves open.
    pub(crate) unclosed: usize,
    /// Whether the file ends inside a member.
    pub(crate) is_cut_off: bool,
}

/// The member that is being read.
#[derive(Default)]
struct OpenMember<'a> {
    member: Member<'a>,
    braces: usize,
    has_initialiser: bool,
    is_enum: bool,
}

type Token<'a> = (Range<usize>, &'a str);

impl<'a> Members<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        let tokens = JavaTokens::with_spans(text);
        let mut members = Self::default();
        let mut next = 0;
        while let Some((span, token)) = tokens.get(next) {
            if *token == "}" && !members.open_types.is_empty() {
                next += 1;
                members.close_type(span.end, begins_test(&tokens[next..]));
            } else {
                next += members.read_member(&tokens[next..]);
            }
        }
        members.unclosed = members.open_types.len();
        let end = tokens.last().map_or(0, |(span, _)| span.end);
        while !members.open_types.is_empty() {
            members.close_type(end, false);
        }
        members
    }

    /// The innermost member that holds this byte.
    pub(crate) fn at(&self, offset: usize) -> Option<&Member<'a>> {
        let later = self.all.partition_point(|it| it.span.end <= offset);
        self.all[later..].iter().find(|it| it.span.start <= offset)
    }

    fn close_type(&mut self, end: usize, is_before_test: bool) {
        // No test can follow a top-level type, so the member before has a brace too many.
        let is_stray = is_before_test && self.open_types.len() == 1;
        if let Some(last) = self
            .all
            .last_mut()
            .filter(|it| is_stray && !it.is_top_level)
        {
            last.span.end = end;
            last.is_unbalanced = true;
        } else if let Some(mut closed) = self.open_types.pop() {
            closed.span.end = end;
            self.all.push(closed);
        }
    }

    /// Reads one member, or the head of a type, and returns the number of its tokens.
    fn read_member(&mut self, tokens: &[Token<'a>]) -> usize {
        let mut open = OpenMember::default();
        open.member.span = tokens[0].0.clone();
        open.member.is_top_level = self.open_types.is_empty();
        let mut next = 0;
        while let Some((span, token)) = tokens.get(next) {
            let has_begun = open.braces > 0 || !open.member.name.is_empty();
            let ends_type = *token == "}" && open.braces == 0 && next > 0;
            if ends_type || has_begun && begins_test(&tokens[next..]) {
                open.member.is_unbalanced = true;
                self.all.push(open.member);
                return next;
            }
            if *token == "@" && !has_begun && word(tokens, next + 1) != "interface" {
                next += annotation_length(&tokens[next..]);
                open.member.span.end = tokens[next - 1].0.end;
                continue;
            }
            open.member.span.end = span.end;
            if open.braces == 0 {
                open.read_head(tokens, next);
            }
            next += 1;
            match *token {
                "{" if open.member.kind == MemberKind::Type && !open.is_enum => {
                    self.open_types.push(open.member);
                    return next;
                }
                "{" => open.braces += 1,
                "}" => open.braces = open.braces.saturating_sub(1),
                _ => {}
            }
            if open.braces == 0 && (*token == ";" || *token == "}" && !open.has_initialiser) {
                self.all.push(open.member);
                return next;
            }
        }
        self.is_cut_off = true;
        open.member.is_unbalanced = true;
        self.all.push(open.member);
        next
    }
}

impl<'a> OpenMember<'a> {
    /// Takes in a token outside the member's body.
    fn read_head(&mut self, tokens: &[Token<'a>], index: usize) {
        let member = &mut self.member;
        let token = word(tokens, index);
        let before = index.checked_sub(1).map_or("", |it| word(tokens, it));
        let is_unnamed = member.name.is_empty();
        let is_type = match token {
            "class" | "interface" | "enum" => before != ".",
            "record" => matches!(word(tokens, index + 2), "(" | "<"),
            _ => false,
        };
        self.has_initialiser |= token == "=";
        match token {
            "package" => member.kind = MemberKind::Package,
            "import" if index == 0 => member.kind = MemberKind::Import,
            "public" => member.is_public = true,
            "(" | "=" | ";" if is_unnamed => member.name = before,
            _ if is_type && is_unnamed && member.kind == MemberKind::Other => {
                member.kind = MemberKind::Type;
                member.name = word(tokens, index + 1);
                self.is_enum = token == "enum";
            }
            _ => {}
        }
    }
}

fn word<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", |(_, token)| token)
}

/// The index of the last word of the name that follows an `@`.
fn end_of_name(tokens: &[Token<'_>]) -> usize {
    let mut last = 1;
    while word(tokens, last + 1) == "." {
        last += 2;
    }
    last
}

fn begins_test(tokens: &[Token<'_>]) -> bool {
    word(tokens, 0) == "@" && TEST_ANNOTATIONS.contains(&word(tokens, end_of_name(tokens)))
}

/// The number of tokens in the annotation that `tokens` begin with.
fn annotation_length(tokens: &[Token<'_>]) -> usize {
    let mut next = end_of_name(tokens) + 1;
    let mut open = 0;
    // A missing bracket must not swallow the rest of the file.
    while !matches!(word(tokens, next), "" | ";" | "void") {
        match word(tokens, next) {
            "(" => open += 1,
            _ if open == 0 => break,
            ")" => open -= 1,
            _ => {}
        }
        next += 1;
    }
    next.min(tokens.len())
}
