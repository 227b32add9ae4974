//! Tells a failure that shows a fault from one that only shows a missing class, method or field.

/// What the JVM throws when code uses something that is not there, or no longer fits.
const LINKAGE_ERRORS: [&str; 8] = [
    "java.lang.NoSuchMethodError",
    "java.lang.NoSuchFieldError",
    "java.lang.NoClassDefFoundError",
    "java.lang.IllegalAccessError",
    "java.lang.AbstractMethodError",
    "java.lang.InstantiationError",
    "java.lang.IncompatibleClassChangeError",
    "java.lang.VerifyError",
];
/// Here the class is there, and its initialiser has thrown.
const NOT_INITIALISED: &str = "java.lang.NoClassDefFoundError: Could not initialize class ";
/// Comes before the class whose reflection found nothing; see `Causes.java`.
const LOOKED_UP_BY: &str = "; looked up by ";

/// Whether the failure with this `reason` comes from something missing.
///
/// A subject may throw `NoSuchMethodException` by a fault of its own, so reflection counts only in
/// a class for which `is_of_suite` holds.
pub(crate) fn lacks_something(reason: &str, is_of_suite: impl Fn(&str) -> bool) -> bool {
    let looked_up_by = reason.rsplit_once(LOOKED_UP_BY).map(|(_, class)| class);
    let without_initialisers = reason.replace(NOT_INITIALISED, "");
    let is_linkage = |error: &&str| without_initialisers.contains(error);
    LINKAGE_ERRORS.iter().any(is_linkage) || looked_up_by.is_some_and(is_of_suite)
}

#[test]
fn only_the_suites_own_reflection_and_the_jvms_linking_count() {
    let lacks = |reason| lacks_something(reason, |class| class == "p.T");
    assert!(lacks("java.lang.NoSuchMethodError: 'int p.A.b()'"));
    assert!(lacks("java.lang.NoClassDefFoundError: p/New"));
    assert!(lacks(
        "java.lang.NoSuchMethodException: p.A.b(); looked up by p.T"
    ));
    assert!(!lacks(
        "java.lang.ClassNotFoundException: byte; looked up by p.A"
    ));
    assert!(!lacks(
        "java.lang.NoClassDefFoundError: Could not initialize class p.A"
    ));
    assert!(!lacks("java.lang.AssertionError: expected:<1> but was:<2>"));
}
