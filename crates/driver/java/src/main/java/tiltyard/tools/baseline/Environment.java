package tiltyard.tools.baseline;

/** Circumstances that a test's result must not depend on. */
enum Environment {
  /** As the tests will be measured. */
  PLAIN(System.getenv().getOrDefault("TZ", "UTC"), false, false),

  /** At any moment, the date in the east or in the west is not UTC's. */
  EAST("GMT+13:45", true, true),
  WEST("GMT-11:30", false, true);

  final String timeZone;
  final boolean leapingClock;
  final boolean assertStatements;

  Environment(String timeZone, boolean leapingClock, boolean assertStatements) {
    this.timeZone = timeZone;
    this.leapingClock = leapingClock;
    this.assertStatements = assertStatements;
  }
}
