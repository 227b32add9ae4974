//! What every page shares: one offline file, light and dark, in which no text becomes markup.

use camino::Utf8Path;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;
use tiltyard_files::At;

use crate::Error;
use crate::wording::fixed;

/// Fills `template`, which extends `page.html`, from `context`. Values are escaped unless the
/// template marks them `safe`, and a name that the context lacks is an error.
pub(crate) fn render(template: &str, context: impl Serialize) -> Result<String, Error> {
    let fill = || {
        let mut environment = Environment::new();
        environment.set_auto_escape_callback(|_| AutoEscape::Html);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_trim_blocks(true);
        environment.set_lstrip_blocks(true);
        environment.add_filter("fixed", fixed);
        environment.add_global("version", env!("CARGO_PKG_VERSION"));
        environment.add_global("shared_style", include_str!("style.css"));
        environment.add_template("page.html", include_str!("page.html"))?;
        environment.render_str(template, context)
    };
    fill().map_err(|cause| Error::Render(cause.into()))
}

/// Replaces a page or a figure, creating its folder.
pub(crate) fn write(path: &Utf8Path, text: &str) -> Result<(), Error> {
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .at(path)?;
    Ok(tiltyard_files::write(path, text)?)
}

/// Whether the user asks for the figure alone, by a name that ends in `.svg`.
pub(crate) fn is_svg(path: &Utf8Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("svg"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_stay_text() {
        let template = r#"{% extends "page.html" %}{% block title %}{{ name }}{% endblock %}"#;
        let page = render(template, minijinja::context!(name => "</title><b a=\"")).unwrap();
        assert!(page.contains("&lt;b a=&quot;") && !page.contains("<b a"));
        assert!(render(template, ()).is_err());
    }
}
