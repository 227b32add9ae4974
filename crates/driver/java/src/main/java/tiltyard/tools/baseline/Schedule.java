package tiltyard.tools.baseline;

/** When each stage must end, counted from the arrival of the challenge. */
final class Schedule {
  /** The end of the search for classes that produce arguments. */
  final Deadline study;

  final Deadline explore;

  /** The end of replaying. What follows is for writing, with slack for a loaded machine. */
  final Deadline replay;

  /** How long one call may take before its JVM is given up. */
  final long callLimitMillis;

  Schedule(int budgetSeconds) {
    long budget = budgetSeconds * 1000L;
    long writing = Math.min(budget / 4, clamp(budget / 10, 600, 3000));
    long replaying = Math.min(budget * 3 / 10, clamp(budget / 4, 2000, 20_000));
    study = new Deadline(budget / 5);
    explore = new Deadline(budget - writing - replaying);
    replay = new Deadline(budget - writing);
    callLimitMillis = clamp(budget / 25, 250, 1500);
  }

  private static long clamp(long value, long least, long most) {
    return Math.max(least, Math.min(most, value));
  }
}
