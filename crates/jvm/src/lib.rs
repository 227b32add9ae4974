//! Compiles, stabilises, covers and mutates a Java test suite.
