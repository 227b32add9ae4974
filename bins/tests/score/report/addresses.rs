//! Every view has an address, which survives a reload, a link, Back and Forward.

use super::reader::PageReader;
use super::support::{TEN_TOOLS, TestDir};

/// All that the choices below change.
const VIEW: &str = "#block-title, select :checked, #grid tbody th, [aria-sort], #parts .score, #duel-verdict, #evidence";

#[test]
fn what_the_reader_has_chosen_comes_back() {
    let dir = TestDir::with(&TEN_TOOLS);
    dir.run("tiltyard report out");
    let page = dir.path("out/report.html");
    for mut reader in PageReader::both() {
        reader.open(&page, 1280);
        let steps: [fn(&mut PageReader); 7] = [
            |reader| reader.enter("[name=mutants]", "0.5"),
            |reader| reader.choose("#duel-b", TEN_TOOLS.tools[2]),
            |reader| reader.choose("#duel .measure", "line_coverage"),
            |reader| reader.enter("#filter", "P1"),
            |reader| reader.activate("#grid thead th:nth-child(5) button"),
            |reader| reader.activate("#grid tr:nth-child(3) [data-tool='4']"),
            |reader| reader.activate("#line-8 button"),
        ];
        let mut views = vec![reader.text(VIEW)];
        for step in steps {
            step(&mut reader);
            let view = reader.text(VIEW);
            assert!(
                !views.contains(&view),
                "step {} changes nothing",
                views.len()
            );
            views.push(view);
        }
        let last = &views[steps.len()];
        for view in views.iter().rev().skip(1) {
            reader.go(-1);
            assert_eq!(reader.text(VIEW), *view);
            reader.assert_has_focus();
        }
        assert_eq!(reader.eval("document.getElementById('filter').value"), "");
        reader.go(steps.len() as i32);
        assert_eq!(reader.text(VIEW), *last);

        reader.eval("new Promise(done => { scrollTo(0, 1500); setTimeout(done, 1000, 0); })");
        reader.reload();
        assert_eq!(reader.text(VIEW), *last);
        assert_eq!(reader.eval("Math.round(scrollY)"), 1500);

        // A link to a section keeps the choices.
        reader.activate("nav [href='#duel']");
        let address = reader.eval("location.hash");
        reader.open(
            format!("{page}{}", address.as_str().unwrap())
                .as_str()
                .into(),
            1280,
        );
        assert_eq!(reader.text(VIEW), *last);
        assert_eq!(
            reader.eval(
                "Math.abs(document.getElementById('duel').getBoundingClientRect().top) < 100"
            ),
            true
        );

        let stale = "#block=gone&tool=gone&a=gone&measure=gone&sort=gone&budget=7&weights=1_x&line=x&pages=x";
        reader.open(format!("{page}{stale}").as_str().into(), 1280);
        assert_eq!(reader.text(VIEW), views[0]);
    }
}
