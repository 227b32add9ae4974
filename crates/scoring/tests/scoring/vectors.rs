//! The statistics against R's answers in `fixtures/stat-vectors.json`, or in the file of the same
//! shape that `TILTYARD_STAT_VECTORS` names.

use std::sync::LazyLock;
use std::{env, fs};

use serde_json::Value;
use tiltyard_scoring::stats::{
    self, Adjustment, Alternative, ChiSquared, Method, Pair, RankTest, Undefined,
};

const RELATIVE: f64 = 1e-9;

static VECTORS: LazyLock<Value> = LazyLock::new(|| {
    let ours = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../fixtures/stat-vectors.json"
    );
    let path = env::var("TILTYARD_STAT_VECTORS").unwrap_or(ours.to_owned());
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
});

fn cases(list: &Value) -> &[Value] {
    let cases = list.as_array().unwrap();
    assert!(!cases.is_empty());
    cases
}

/// R's `NaN`, `NA` and infinities are strings, and where it stopped there is no value at all.
fn number(value: &Value) -> f64 {
    let parsed = || value.as_str()?.parse().ok();
    value.as_f64().or_else(parsed).unwrap_or(f64::NAN)
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().into_iter().flatten().map(number).collect()
}

fn table(lists: &Value) -> Vec<Vec<f64>> {
    cases(lists).iter().map(numbers).collect()
}

#[track_caller]
fn assert_near(ours: f64, theirs: f64, absolute: f64, case: &Value) {
    let near = (ours - theirs).abs() <= absolute + RELATIVE * theirs.abs();
    assert!(
        near,
        "{ours:e} is not {theirs:e} in {:.300}",
        case.to_string()
    );
}

#[track_caller]
fn assert_all_near(ours: &[f64], theirs: &Value, absolute: f64, case: &Value) {
    let theirs = numbers(theirs);
    assert_eq!(ours.len(), theirs.len(), "{}", case["name"]);
    for (&ours, theirs) in ours.iter().zip(theirs) {
        assert_near(ours, theirs, absolute, case);
    }
}

/// R's own error, as the file states it for some degrees of freedom. Between two of those, the
/// larger holds. Each is the worst on a grid, and off it R errs more: by 9.7e-9 where the file
/// states 3.9e-9, with SciPy on our side. So each is tripled.
fn r_error(function: &str, df: f64) -> f64 {
    let stated = &VECTORS["meta"]["accuracy"][format!("{function}_max_abs_error_by_df")];
    let stated = stated.as_object().unwrap().iter();
    let mut stated: Vec<(f64, f64)> = stated
        .map(|(df, e)| (df.parse().unwrap(), number(e)))
        .collect();
    stated.sort_by(|a, b| a.0.total_cmp(&b.0));
    match stated.binary_search_by(|known| known.0.total_cmp(&df)) {
        Ok(at) => 3.0 * stated[at].1,
        Err(at) => 3.0 * stated[at.saturating_sub(1)].1.max(stated[at].1),
    }
}

fn check_rank_test(
    case: &Value,
    key: &str,
    test: impl Fn(&[f64], &[f64], Alternative, Method) -> Result<RankTest, Undefined>,
) {
    let x = numbers(&case["x"]);
    let y = numbers(&case["y"]);
    let expected = &case[key];
    for (field, alternative, method) in [
        ("p", Alternative::TwoSided, Method::Auto),
        ("p_less", Alternative::Less, Method::Auto),
        ("p_greater", Alternative::Greater, Method::Auto),
        ("p_normal", Alternative::TwoSided, Method::Normal),
        (
            "p_normal_uncorrected",
            Alternative::TwoSided,
            Method::NormalUncorrected,
        ),
    ] {
        let ours = test(&x, &y, alternative, method);
        let p = number(&expected[field]);
        if p.is_nan() {
            assert_eq!(ours, Err(Undefined::AllTied), "{}", case["name"]);
            continue;
        }
        let ours = ours.unwrap();
        assert_near(ours.p, p, 0.0, case);
        assert_eq!(ours.statistic, number(&expected["statistic"]));
        assert_eq!(
            ours.exact,
            method == Method::Auto && expected["exact"] == true
        );
    }
}

fn check_effect(x: &[f64], y: &[f64], expected: &Value) {
    let effect = stats::vargha_delaney(x, y).unwrap();
    assert_near(effect.a12, number(&expected["estimate"]), 0.0, expected);
    assert_eq!(expected["magnitude"], effect.magnitude.name(), "{expected}");
}

fn check_chi_squared(ours: Result<ChiSquared, Undefined>, key: &str, case: &Value) {
    let statistic = number(&case[key]["statistic"]);
    assert_eq!(ours.is_ok(), statistic.is_finite(), "{}", case["name"]);
    if let Ok(ours) = ours {
        assert_near(ours.statistic, statistic, 1e-12, case);
        assert_near(ours.p, number(&case[key]["p"]), 0.0, case);
        assert_eq!(ours.df as f64, number(&case[key]["df"]));
    }
}

/// `sign` turns our statistics into R's, and `df` is that of the studentized range.
fn check_conover(
    case: &Value,
    sign: f64,
    df: f64,
    test: impl Fn(Adjustment) -> Result<Vec<Pair>, Undefined>,
) {
    // Without variance R divides by 0 or by its rounding error.
    let expected = &case["conover"];
    let statistics = numbers(&expected["statistic"]);
    let defined = !statistics.is_empty() && statistics.iter().all(|s| s.abs() < 1e6);
    assert_eq!(test(Adjustment::Holm).is_ok(), defined, "{}", case["name"]);
    if !defined {
        return;
    }
    let pairs = test(Adjustment::SingleStep).unwrap();
    let signed: Vec<_> = pairs.iter().map(|pair| sign * pair.statistic).collect();
    assert_all_near(&signed, &expected["statistic"], 1e-12, case);
    // R has no studentized range for one degree of freedom.
    if df >= 2.0 {
        assert_all_near(
            &p_values(&pairs),
            &expected["p"],
            r_error("ptukey", df),
            case,
        );
    }
    let holm = p_values(&test(Adjustment::Holm).unwrap());
    assert_all_near(&holm, &case["conover_holm"]["p"], 1e-300, case);
}

fn p_values(pairs: &[Pair]) -> Vec<f64> {
    pairs.iter().map(|pair| pair.p).collect()
}

#[test]
fn two_samples() {
    for case in cases(&VECTORS["two_sample"]) {
        check_effect(&numbers(&case["x"]), &numbers(&case["y"]), &case["vd_a"]);
        check_rank_test(case, "rank_sum", stats::mann_whitney);
    }
}

#[test]
fn thresholds_of_the_effect_size() {
    for case in cases(&VECTORS["vd_a_thresholds"]) {
        let y: Vec<_> = (1..=number(&case["n"]) as u32).map(f64::from).collect();
        check_effect(&[number(&case["wins"]) + 0.5], &y, case);
    }
}

#[test]
fn paired_samples() {
    for case in cases(&VECTORS["paired"]) {
        check_rank_test(case, "signed_rank", stats::signed_rank);
    }
}

#[test]
fn blocks() {
    for case in cases(&VECTORS["blocks"]) {
        let rows = table(&case["rows"]);
        assert_all_near(
            &stats::mean_ranks(&rows).unwrap(),
            &case["mean_ranks"],
            0.0,
            case,
        );
        check_chi_squared(stats::friedman(&rows), "friedman", case);
        check_conover(case, 1.0, f64::INFINITY, |how| {
            stats::conover_blocks(&rows, how)
        });

        let expected = &case["nemenyi"];
        let pairs = stats::nemenyi(&rows).map_or(Vec::new(), |test| test.pairs);
        let sizes: Vec<_> = pairs.iter().map(|pair| pair.statistic.abs()).collect();
        assert_all_near(&sizes, &expected["statistic"], 1e-12, case);
        assert_all_near(
            &p_values(&pairs),
            &expected["p"],
            r_error("ptukey", f64::INFINITY),
            case,
        );
    }
}

#[test]
fn groups() {
    for case in cases(&VECTORS["groups"]) {
        let groups = table(&case["groups"]);
        let df = (groups.concat().len() - groups.len()) as f64;
        check_chi_squared(stats::kruskal_wallis(&groups), "kruskal", case);
        check_conover(case, -1.0, df, |how| stats::conover_groups(&groups, how));
    }
}

#[test]
fn tails_of_the_studentized_range() {
    for case in cases(&VECTORS["ptukey"]["rows"]) {
        let [q, k, df, lower, upper, by_quadrature] = numbers(case).try_into().unwrap();
        let tail = stats::studentized_range_tail(q, k as usize, df).unwrap();
        assert_near(tail, by_quadrature, 0.0, case);
        assert_near(tail, upper, r_error("ptukey", df), case);
        assert_near(1.0 - tail, lower, r_error("ptukey", df), case);
    }
}

#[test]
fn quantiles_of_the_studentized_range() {
    for case in cases(&VECTORS["qtukey"]["rows"]) {
        let [p, k, df, by_r, by_quadrature] = numbers(case).try_into().unwrap();
        let q = stats::studentized_range_quantile(p, k as usize, df).unwrap();
        assert_near(q, by_quadrature, 0.0, case);
        assert_near(q, by_r, r_error("qtukey", df), case);
    }
}

#[test]
fn adjusted_p_values() {
    for case in cases(&VECTORS["p_adjust"]) {
        let p = numbers(&case["p"]);
        assert_all_near(&stats::holm(&p).unwrap(), &case["holm"], 0.0, case);
        assert_all_near(
            &stats::benjamini_hochberg(&p).unwrap(),
            &case["bh"],
            0.0,
            case,
        );
    }
}
