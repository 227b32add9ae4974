package tiltyard.tools.baseline;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** The feedback loop: composes sequences, runs them, and lets what they did steer the next. */
final class Explorer {
  private static final int BATCH = 40;

  /** A slow call adds 1 to an operation's penalty and a fatal one this much. */
  private static final int FATAL_PENALTY = 4;

  /**
   * With this penalty or more, an operation gets only small numbers, and is not used as an
   * observer.
   */
  private static final int RISKY_PENALTY = 2;

  /** How the calls of one operation have gone so far. */
  private static final class History {
    int penalty;
    int successes;
    int sinceNewTrait;

    /** An operation that has worked gets one more chance than one that never has. */
    boolean banned() {
      return penalty >= (successes > 0 ? 3 : 2) * FATAL_PENALTY;
    }
  }

  private final OperationCatalog catalog;
  private final Archive archive;
  private final Stability stability;
  private final Random random;
  private final Set<Operation> targets;
  private final ObjectPool pool;
  private final ScalarChooser scalars;
  private final SequenceBuilder builder;
  private final Map<String, History> histories = new HashMap<>();

  /** The names of methods that were slow or fatal. Overloads tend to share their code. */
  private final Set<String> risky = new HashSet<>();

  Explorer(
      Subject subject,
      OperationCatalog catalog,
      Archive archive,
      Stability stability,
      ScalarChooser scalars,
      Random random) {
    this.catalog = catalog;
    this.archive = archive;
    this.stability = stability;
    this.random = random;
    targets = new HashSet<>(catalog.targets);
    pool = new ObjectPool(subject, random);
    this.scalars = scalars;
    scalars.addConstantsOf(subject);
    builder =
        new SequenceBuilder(
            subject,
            catalog,
            pool,
            scalars,
            random,
            operation ->
                history(operation).penalty < RISKY_PENALTY && stability.mayCall(operation));
  }

  /** Explores until the deadline, or until nothing can be called; returns how much it ran. */
  int run(Sandbox sandbox, Deadline deadline) throws IOException, InterruptedException {
    int tried = 0;
    long total = deadline.millisLeft();
    long lost = 0;
    while (!targets.isEmpty() && !deadline.passed()) {
      long left = deadline.millisLeft();
      // Hangs may take about half of the time, unless there is nothing else to do.
      List<Sequence> batch = batch(2 * lost <= total - left, deadline);
      if (batch.isEmpty()) {
        batch = batch(true, deadline);
      }
      List<List<Outcome>> results = sandbox.run(batch, true, deadline);
      if (results.isEmpty()) {
        break;
      }
      boolean costly = false;
      for (int i = 0; i < results.size(); i++) {
        costly |= penalise(batch.get(i), results.get(i));
        learn(batch.get(i), results.get(i));
      }
      lost += costly ? left - deadline.millisLeft() : 0;
      tried += results.size();
    }
    return tried;
  }

  private List<Sequence> batch(boolean allowRisky, Deadline deadline) {
    List<Sequence> batch = new ArrayList<>();
    Set<Operation> unproven = new HashSet<>();
    for (int attempt = 0; batch.size() < BATCH && !deadline.passed(); attempt++) {
      if (attempt > (batch.isEmpty() ? 100_000 : 25 * BATCH)) {
        break;
      }
      boolean helper = !catalog.helpers.isEmpty() && random.nextInt(3) == 0;
      List<Operation> operations = helper ? catalog.helpers : catalog.targets;
      Operation operation = operations.get(random.nextInt(operations.size()));
      History history = history(operation);
      // Time goes to operations that still show new traits, and are cheap.
      int odds = Math.min(20, 1 + history.sinceNewTrait / 50) + history.penalty * history.penalty;
      if (history.banned() || !stability.mayCall(operation) || random.nextInt(odds) > 0) {
        continue;
      }
      if (!allowRisky && risky.contains(operation.member.getName())) {
        continue;
      }
      // An operation that may well hang gets to do so only once in a batch.
      if ((history.successes < 3 || history.penalty > 0) && !unproven.add(operation)) {
        continue;
      }
      Sequence sequence = builder.compose(operation, !helper);
      if (sequence != null) {
        batch.add(sequence);
      }
    }
    return batch;
  }

  /** Notes which operation, if any, was slow or fatal, and says whether there was one. */
  private boolean penalise(Sequence planned, List<Outcome> outcomes) {
    Outcome.Kind ending = outcomes.get(outcomes.size() - 1).kind;
    Operation culprit = planned.steps.get(outcomes.size() - 1).operation;
    if (ending != Outcome.Kind.FATAL && ending != Outcome.Kind.COSTLY) {
      return false;
    }
    History history = history(culprit);
    history.penalty += ending == Outcome.Kind.FATAL ? FATAL_PENALTY : 1;
    if (history.penalty >= RISKY_PENALTY && culprit.member != null) {
      risky.add(culprit.member.getName());
    }
    return true;
  }

  private void learn(Sequence planned, List<Outcome> outcomes) {
    int last = outcomes.size() - 1;
    Outcome ending = outcomes.get(last);
    Operation operation = planned.call().operation;
    History history = history(operation);
    history.sinceNewTrait++;
    if (!stability.compare(planned, outcomes) || last < planned.focus || !ending.usable()) {
      return;
    }
    // Many good calls make up for a slow one, which may have been the machine's fault.
    if (++history.successes % 200 == 0 && history.penalty % FATAL_PENALTY > 0) {
      history.penalty--;
    }
    boolean observerThrew = last > planned.focus && !ending.returned();
    Sequence sequence = planned.recorded(observerThrew ? outcomes.subList(0, last) : outcomes);
    boolean isNew = archive.offer(sequence, targets.contains(operation));
    if (isNew) {
      history.sinceNewTrait = 0;
    }
    Step call = sequence.call();
    if (call.outcome.returned() && (isNew || random.nextInt(10) == 0)) {
      List<Step> steps = sequence.steps.subList(0, sequence.focus + 1);
      pool.add(steps, sequence.focus);
      if (operation.hasReceiver()) {
        pool.add(steps, call.arguments.get(0).step());
      }
      if (call.outcome.value instanceof String && stability.mayAssert(operation)) {
        scalars.learn((String) call.outcome.value);
      }
    }
  }

  private History history(Operation operation) {
    return histories.computeIfAbsent(operation.key, key -> new History());
  }
}
