package tiltyard.runner;

/** Some tests in a row, by their numbers in the harness's list. */
final class TestRange {
  /** No test at all. */
  static final TestRange NONE = new TestRange(0, 0);

  final int first;

  /** The number after that of the last. */
  final int end;

  TestRange(int first, int end) {
    this.first = first;
    this.end = end;
  }

  /** The shortest span that holds both. */
  TestRange with(TestRange other) {
    if (this == NONE || other == NONE) {
      return this == NONE ? other : this;
    }
    return new TestRange(Math.min(first, other.first), Math.max(end, other.end));
  }
}
