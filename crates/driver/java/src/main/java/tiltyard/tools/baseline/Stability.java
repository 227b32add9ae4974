package tiltyard.tools.baseline;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Remembers which operations have failed to repeat themselves. One disagreement rules out an
 * operation in every test, because a coin that is tossed a few times will agree in some of them.
 */
final class Stability {
  private final Set<String> varyingResult = new HashSet<>();
  private final Set<String> varyingControlFlow = new HashSet<>();

  /**
   * Learns from a run, and says whether each step that had run before had the same control flow.
   */
  boolean compare(Sequence sequence, List<Outcome> outcomes) {
    for (int i = 0; i < outcomes.size(); i++) {
      Step step = sequence.steps.get(i);
      Outcome now = outcomes.get(i);
      if (step.outcome == null) {
        continue;
      }
      if (!now.usable()) {
        // Perhaps only the machine's load: this test goes, but the operation stays.
        return false;
      }
      if (!step.outcome.sameControlFlow(now)) {
        varyingControlFlow.add(step.operation.key);
        return false;
      }
      if (!step.outcome.holdsFor(now)) {
        varyingResult.add(step.operation.key);
      }
    }
    return true;
  }

  boolean mayAssert(Operation operation) {
    return !varyingResult.contains(operation.key);
  }

  boolean mayCall(Operation operation) {
    return !varyingControlFlow.contains(operation.key);
  }

  boolean mayRun(Sequence sequence) {
    for (Step step : sequence.steps) {
      if (!mayCall(step.operation)) {
        return false;
      }
    }
    return true;
  }
}
