package tiltyard.services;

/** A request that cannot be met, in words for the user. */
final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  Refusal(String message) {
    super(message);
  }
}
