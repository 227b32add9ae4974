package tiltyard.tools.baseline;

/** A moment on the monotonic clock. */
final class Deadline {
  private final long nanos;

  Deadline(long millisFromNow) {
    nanos = System.nanoTime() + millisFromNow * 1_000_000;
  }

  long millisLeft() {
    return Math.max(0, (nanos - System.nanoTime()) / 1_000_000);
  }

  boolean passed() {
    return millisLeft() == 0;
  }
}
