package tiltyard.fast;

/** Why a shortcut cannot be shown to give the verdict of a fresh JVM. */
final class Unsure extends Exception {
  private static final long serialVersionUID = 1;

  Unsure(String reason) {
    super(reason);
  }
}
