//! Scores and ranks test generators.

mod row;

pub use row::{COLUMNS, FORMAT, Row, Status};
