package tiltyard.runner;

/** Some tests in a row, by their numbers in the harness's list. */
public final class TestRange {
  /** No test at all. */
  public static final TestRange NONE = new TestRange(0, 0);

  /** Every test of any suite. */
  public static final TestRange ALL = new TestRange(0, Integer.MAX_VALUE);

  final int first;

  /** The number after that of the last. */
  final int end;

  TestRange(int first, int end) {
    this.first = first;
    this.end = end;
  }

  /** Whether all of the other's tests are among these. */
  public boolean contains(TestRange other) {
    return first <= other.first && other.end <= end;
  }

  /** The shortest span that holds both. */
  public TestRange with(TestRange other) {
    if (this == NONE || other == NONE) {
      return this == NONE ? other : this;
    }
    return new TestRange(Math.min(first, other.first), Math.max(end, other.end));
  }
}
