package tiltyard.tools.baseline;

import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A test: steps that build inputs, the call that it is about, and steps that observe the state. */
final class Sequence {
  final List<Step> steps;

  /** The index of the call that the test is about. */
  final int focus;

  Sequence(List<Step> steps, int focus) {
    this.steps = steps;
    this.focus = focus;
  }

  Step call() {
    return steps.get(focus);
  }

  /** The first steps, one for each outcome; those that had none yet take theirs. */
  Sequence recorded(List<Outcome> outcomes) {
    List<Step> recorded = new ArrayList<>(outcomes.size());
    for (Outcome outcome : outcomes) {
      Step step = steps.get(recorded.size());
      recorded.add(step.outcome != null ? step : new Step(step.operation, step.arguments, outcome));
    }
    return new Sequence(recorded, focus);
  }

  /** Writes what {@link Interpreter} reads. */
  void write(DataOutput out) throws IOException {
    out.writeInt(steps.size());
    for (Step step : steps) {
      out.writeUTF(step.operation.key);
      out.writeInt(step.arguments.size());
      for (Argument argument : step.arguments) {
        argument.write(out);
      }
    }
  }
}
