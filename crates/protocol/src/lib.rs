//! The runtool protocol of Java test generation contests, for both sides.
