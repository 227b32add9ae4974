package tiltyard.entrant.baseline;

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

  /** A slow call adds 1 to an operation's harm and a fatal one this much. */
  private static final int FATAL_HARM = 4;

  /** From here on an operation gets only small numbers, and is not used as an observer. */
  private static final int SUSPECT = 2;

  /** What trying one operation has brought. */
  private static final class History {
    int harm;
    int successes;
    int sinceNews;

    /** An operation that has worked gets one more chance than one that never has. */
    boolean banned() {
      return harm >= (successes > 0 ? 3 : 2) * FATAL_HARM;
    }
  }

  private final Catalog catalog;
  private final Archive archive;
  private final Stability stability;
  private final Random random;
  private final Set<Operation> targets;
  private final Pool pool;
  private final Seeds seeds;
  private final Composer composer;
  private final Map<String, History> histories = new HashMap<>();

  /** The names of methods that have done harm. Overloads tend to share their code. */
  private final Set<String> risky = new HashSet<>();

  Explorer(
      Subject subject,
      Catalog catalog,
      Archive archive,
      Stability stability,
      Seeds seeds,
      Random random) {
    this.catalog = catalog;
    this.archive = archive;
    this.stability = stability;
    this.random = random;
    targets = new HashSet<>(catalog.targets);
    pool = new Pool(subject, random);
    this.seeds = seeds;
    seeds.harvest(subject);
    composer =
        new Composer(
            subject,
            catalog,
            pool,
            seeds,
            random,
            operation -> history(operation).harm < SUSPECT && stability.mayCall(operation));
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
        costly |= blame(batch.get(i), results.get(i));
        learn(batch.get(i), results.get(i));
      }
      lost += costly ? left - deadline.millisLeft() : 0;
      tried += results.size();
    }
    return tried;
  }

  private List<Sequence> batch(boolean daring, Deadline deadline) {
    List<Sequence> batch = new ArrayList<>();
    Set<Operation> onTrial = new HashSet<>();
    for (int attempt = 0; batch.size() < BATCH && !deadline.passed(); attempt++) {
      if (attempt > (batch.isEmpty() ? 100_000 : 25 * BATCH)) {
        break;
      }
      boolean helper = !catalog.helpers.isEmpty() && random.nextInt(3) == 0;
      List<Operation> operations = helper ? catalog.helpers : catalog.targets;
      Operation operation = operations.get(random.nextInt(operations.size()));
      History history = history(operation);
      // Time goes to operations that still bring news, and are cheap.
      int odds = Math.min(20, 1 + history.sinceNews / 50) + history.harm * history.harm;
      if (history.banned() || !stability.mayCall(operation) || random.nextInt(odds) > 0) {
        continue;
      }
      if (!daring && risky.contains(operation.member.getName())) {
        continue;
      }
      // An operation that may well hang gets to do so only once in a batch.
      if ((history.successes < 3 || history.harm > 0) && !onTrial.add(operation)) {
        continue;
      }
      Sequence sequence = composer.compose(operation, !helper);
      if (sequence != null) {
        batch.add(sequence);
      }
    }
    return batch;
  }

  /** Notes which operation, if any, was slow or fatal, and says whether there was one. */
  private boolean blame(Sequence planned, List<Outcome> outcomes) {
    Outcome.Kind ending = outcomes.get(outcomes.size() - 1).kind;
    Operation culprit = planned.steps.get(outcomes.size() - 1).operation;
    if (ending != Outcome.Kind.FATAL && ending != Outcome.Kind.COSTLY) {
      return false;
    }
    History history = history(culprit);
    history.harm += ending == Outcome.Kind.FATAL ? FATAL_HARM : 1;
    if (history.harm >= SUSPECT && culprit.member != null) {
      risky.add(culprit.member.getName());
    }
    return true;
  }

  private void learn(Sequence planned, List<Outcome> outcomes) {
    int last = outcomes.size() - 1;
    Outcome ending = outcomes.get(last);
    Operation operation = planned.call().operation;
    History history = history(operation);
    history.sinceNews++;
    if (!stability.compare(planned, outcomes) || last < planned.focus || !ending.usable()) {
      return;
    }
    // Many good calls make up for a slow one, which may have been the machine's fault.
    if (++history.successes % 200 == 0 && history.harm % FATAL_HARM > 0) {
      history.harm--;
    }
    boolean observerThrew = last > planned.focus && !ending.returned();
    Sequence sequence = planned.recorded(observerThrew ? outcomes.subList(0, last) : outcomes);
    boolean news = archive.offer(sequence, targets.contains(operation));
    if (news) {
      history.sinceNews = 0;
    }
    Step call = sequence.call();
    if (call.outcome.returned() && (news || random.nextInt(10) == 0)) {
      List<Step> steps = sequence.steps.subList(0, sequence.focus + 1);
      pool.add(steps, sequence.focus);
      if (operation.hasReceiver()) {
        pool.add(steps, call.arguments.get(0).step());
      }
      if (call.outcome.value instanceof String && stability.mayAssert(operation)) {
        seeds.learn((String) call.outcome.value);
      }
    }
  }

  private History history(Operation operation) {
    return histories.computeIfAbsent(operation.key, key -> new History());
  }
}
