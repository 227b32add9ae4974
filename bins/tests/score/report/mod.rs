//! `tiltyard report`: its page in a real browser, and its LaTeX in pdflatex.

mod browser;
mod campaign;
mod latex;
mod made_up;
mod page;
mod refusals;
mod sliders;
mod support;
