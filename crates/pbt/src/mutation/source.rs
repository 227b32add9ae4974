//! A source file as its blocks and the text between them.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::{At, Bounded};

use super::body;
use super::language::Language;
use super::line::{Line, is_name};
use crate::Error;
use crate::files;

/// A byte order mark, read as Latin-1.
const BYTE_ORDER_MARK: &str = "\u{ef}\u{bb}\u{bf}";

#[derive(Debug, Clone)]
pub(super) struct SourceFile {
    /// From the folder that was searched.
    pub(super) relative: Utf8PathBuf,
    pub(super) path: Utf8PathBuf,
    pub(super) blocks: Vec<Block>,
    language: Language,
    /// What follows the last block.
    rest: String,
}

#[derive(Debug, Clone)]
pub(super) struct Block {
    /// The text since the block before.
    before: String,
    pub(super) name: String,
    pub(super) tags: Vec<String>,
    /// The correct code, under the block's start, and then the variants.
    pub(super) bodies: Vec<Body>,
    pub(super) active: usize,
}

#[derive(Debug, Clone)]
pub(super) struct Body {
    pub(super) name: String,
    pub(super) line: usize,
    header: String,
    text: String,
}

impl SourceFile {
    pub(super) fn read(
        dir: &Utf8Path,
        relative: &Utf8Path,
        language: &Language,
    ) -> Result<Self, Error> {
        let path = dir.join(relative);
        let with_mend = |cause: io::Error| match cause.kind() {
            io::ErrorKind::FileTooLarge => {
                io::Error::other(format!("{cause}; list it under `ignore` in marauder.toml"))
            }
            _ => cause,
        };
        let bytes = Bounded::bytes(&path, files::MOST_MIB).map_err(with_mend);
        let bytes = bytes.at(&path)?;
        // As Latin-1 every byte is one character, so a file in any encoding is written back intact.
        let text = encoding_rs::mem::decode_latin1(&bytes);
        Self::new(&path, relative, language, &text)
    }

    fn new(
        path: &Utf8Path,
        relative: &Utf8Path,
        language: &Language,
        text: &str,
    ) -> Result<Self, Error> {
        let mut source = Self {
            relative: relative.into(),
            path: path.into(),
            blocks: Vec::new(),
            language: language.clone(),
            rest: if text.starts_with(BYTE_ORDER_MARK) {
                BYTE_ORDER_MARK
            } else {
                ""
            }
            .into(),
        };
        source.parse(&text[source.rest.len()..])?;
        Ok(source)
    }

    fn parse(&mut self, text: &str) -> Result<(), Error> {
        let Language {
            open,
            close,
            marker,
            ..
        } = self.language.clone();
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        // `/*! Word */` and `{-| Word -}` are documentation, unless the variants are marked so too.
        let other = format!("{open}{}", if marker == "!" { "|" } else { "!" });
        let uses_other = lines.iter().any(|line| {
            matches!(Line::read(line, &self.language), Line::Header(name) if is_name(name))
                && line.trim_ascii().starts_with(&other)
        });
        // The open block's start, and its variants' headers.
        let mut markers: Vec<usize> = Vec::new();
        let mut copied_up_to = 0;
        let mut in_body = false;
        let unclosed = |source: &Self, markers: &[usize]| {
            let Some(&start) = markers.first() else {
                return Ok(());
            };
            let problem = format!(
                "this block is not closed; put the line `{open} {marker}{close}` after its last variant"
            );
            Err(Error::line(&source.path, start + 1, problem))
        };
        for (at, line) in lines.iter().enumerate() {
            let error = |problem: String| Err(Error::line(&self.path, at + 1, problem));
            match Line::read(line, &self.language) {
                Line::Blank => {}
                // Only one line can be a whole body, unless comments end with their line.
                Line::Marked(_) if !markers.is_empty() && !in_body => {
                    in_body = !self.language.has_line_comments();
                }
                Line::Marked(marked)
                    if marked.as_start().is_some_and(|(name, _)| {
                        name.is_empty() || marked.opener != other || uses_other
                    }) =>
                {
                    unclosed(self, &markers)?;
                    markers = vec![at];
                    in_body = false;
                }
                Line::Header(name) if markers.is_empty() && !is_name(name) => {}
                Line::Header(_) | Line::End if markers.is_empty() => {
                    return error(format!(
                        "this line is in no block; put the line `{open}{marker} {close}` before the correct code"
                    ));
                }
                Line::Header(name) if !is_name(name) => {
                    return error("a variant's name must be of ASCII letters, digits and underscores, and not begin with a digit".into());
                }
                Line::Header(_) => {
                    markers.push(at);
                    in_body = false;
                }
                Line::End if markers.len() == 1 => {
                    return error(format!(
                        "this block has no variant; add one under `{open}{marker}{marker} NAME {close}`"
                    ));
                }
                Line::End => {
                    let before =
                        std::mem::take(&mut self.rest) + &lines[copied_up_to..markers[0]].concat();
                    markers.push(at);
                    let block = self.block(before, &lines, &markers)?;
                    self.blocks.push(block);
                    markers.clear();
                    copied_up_to = at;
                }
                _ => in_body = true,
            }
        }
        self.rest += &lines[copied_up_to..].concat();
        unclosed(self, &markers)
    }

    /// `markers` are the indices of the block's marker lines.
    fn block(&self, before: String, lines: &[&str], markers: &[usize]) -> Result<Block, Error> {
        let kind = |at: usize| Line::read(lines[at], &self.language);
        let body = |pair: &[usize]| Body {
            name: match kind(pair[0]) {
                Line::Header(name) => name.into(),
                _ => String::new(),
            },
            line: pair[0] + 1,
            header: lines[pair[0]].into(),
            text: lines[pair[0] + 1..pair[1]].concat(),
        };
        let bodies: Vec<_> = markers.windows(2).map(body).collect();
        let mut plain =
            (0..bodies.len()).filter(|&at| !body::is_wrapped(&bodies[at].text, &self.language));
        let Language {
            open,
            close,
            marker,
            ..
        } = &self.language;
        let active = plain.next().ok_or_else(|| {
            let problem = "every body of this block is in a comment; unwrap the correct code";
            Error::line(&self.path, markers[0] + 1, problem)
        })?;
        if let Some(second) = plain.next() {
            let problem = format!(
                "a second body of this block is active; put it between a line `{open}{marker}` and a line `{close}`"
            );
            return Err(Error::line(&self.path, bodies[second].line, problem));
        }
        let (name, tags) = match kind(markers[0]) {
            Line::Marked(marked) => marked.as_start().unwrap_or_default(),
            _ => Default::default(),
        };
        Ok(Block {
            before,
            name: name.into(),
            tags: tags.into_iter().map(Into::into).collect(),
            bodies,
            active,
        })
    }

    /// Like [`SourceFile::activate`], but only if the file, read anew, could be reset to the same bytes.
    /// Code that itself looks like a marker can change its meaning as comments move around it.
    pub(super) fn switch_on(&mut self, block: usize, target: usize) -> Result<(), Error> {
        if self.blocks[block].active == target {
            return Ok(());
        }
        let mut next = self.clone();
        next.activate(block, 0)?;
        let correct = next.text();
        next.activate(block, target)?;
        let shape = |source: &Self| {
            let each = |block: &Block| (block.bodies.len(), block.active);
            source.blocks.iter().map(each).collect::<Vec<_>>()
        };
        let reread = Self::new(&self.path, &self.relative, &self.language, &next.text());
        if !reread.is_ok_and(|mut reread| {
            shape(&reread) == shape(&next)
                && reread.activate(block, 0).is_ok()
                && reread.text() == correct
        }) {
            let problem = "this variant could not be switched off again, since its block has code that looks like a marker; reword that, and put each body between an opening and a closing line";
            let line = self.blocks[block].bodies[target].line;
            return Err(Error::line(&self.path, line, problem));
        }
        *self = next;
        Ok(())
    }

    /// Makes one body of one block the active one; 0 is the correct code.
    pub(super) fn activate(&mut self, block: usize, target: usize) -> Result<(), Error> {
        let block = &mut self.blocks[block];
        if block.active == target {
            return Ok(());
        }
        // By way of the correct code, so that each variant gets its own comment back.
        for next in [0, target] {
            let old = &block.bodies[block.active];
            let new = &block.bodies[next];
            if block.active == next {
                continue;
            }
            let swapped = body::swap(&old.text, &new.text, next == 0, &self.language);
            let (wrapped, plain) = swapped
                .filter(|_| !self.language.breaks_out(&old.text))
                .ok_or_else(|| {
                    let close = &self.language.close;
                    let problem = format!("the code below cannot be put in a comment, since it has `{close}` in it; move that out of the block");
                    Error::line(&self.path, old.line, problem)
                })?;
            block.bodies[block.active].text = wrapped;
            block.bodies[next].text = plain;
            block.active = next;
        }
        Ok(())
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for block in &self.blocks {
            text += &block.before;
            for body in &block.bodies {
                text.extend([&*body.header, &body.text]);
            }
        }
        text + &self.rest
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        encoding_rs::mem::encode_latin1_lossy(&self.text()).into_owned()
    }
}
