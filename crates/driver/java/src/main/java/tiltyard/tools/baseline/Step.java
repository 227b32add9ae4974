package tiltyard.tools.baseline;

import java.util.List;

/** One statement of a test. */
final class Step {
  final Operation operation;

  /** The receiver, if there is one, and then the parameters. */
  final List<Argument> arguments;

  /** What the step gave when it first ran; null before that. */
  final Outcome outcome;

  Step(Operation operation, List<Argument> arguments, Outcome outcome) {
    this.operation = operation;
    this.arguments = arguments;
    this.outcome = outcome;
  }
}
