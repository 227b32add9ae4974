package tiltyard.runner;

/** Some tests in a row, by their numbers in the harness's list. */
final class Span {
  /** No test at all. */
  static final Span NONE = new Span(0, 0);

  final int first;

  /** The number after that of the last. */
  final int end;

  Span(int first, int end) {
    this.first = first;
    this.end = end;
  }

  /** The shortest span that holds both. */
  Span with(Span other) {
    if (this == NONE || other == NONE) {
      return this == NONE ? other : this;
    }
    return new Span(Math.min(first, other.first), Math.max(end, other.end));
  }
}
