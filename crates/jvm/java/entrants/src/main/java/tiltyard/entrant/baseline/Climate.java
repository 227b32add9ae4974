package tiltyard.entrant.baseline;

/** Circumstances that a test's result must not depend on. */
enum Climate {
  /** As the tests will be measured. */
  PLAIN("UTC", false, false),

  /** At any moment, the date in the east or in the west is not UTC's. */
  EAST("GMT+13:45", true, true),
  WEST("GMT-11:30", false, true);

  final String timeZone;
  final boolean skewedClock;
  final boolean assertStatements;

  Climate(String timeZone, boolean skewedClock, boolean assertStatements) {
    this.timeZone = timeZone;
    this.skewedClock = skewedClock;
    this.assertStatements = assertStatements;
  }
}
