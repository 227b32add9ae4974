//! `tiltyard report`: its page in real browsers, and its LaTeX in pdflatex.

mod addresses;
mod browser;
mod campaign;
mod downloads;
mod firefox;
mod latex;
mod made_up;
mod measures;
mod page;
mod reader;
mod refusals;
mod sliders;
mod support;
mod wording;
