package tiltyard.fast;

import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import org.jacoco.tiltyard.Probe;
import tiltyard.runner.Channel;
import tiltyard.runner.Patience;
import tiltyard.runner.TestClass;

/**
 * The fast engine's JVM. The harness puts a version of the class under test in the slot, a folder
 * at the head of the class path, and asks for a pass, with its purpose, the mutant to switch on and
 * the tests (all, if none is listed):
 *
 * <ul>
 *   <li>{@code direct}: from the ordinary class path; good once per JVM.
 *   <li>{@code reload}: in a new generation.
 *   <li>{@code settle}: the same, under a {@link Watch}, and the generation is kept.
 *   <li>{@code switch}: in the kept generation.
 * </ul>
 *
 * <p>A pass ends with {@code done} and a state: {@code clean}, {@code dirty} (the generation is
 * lost) or {@code spent} (so is the JVM).
 */
public final class Worker {
  private static final int FIRST_TEST_FIELD = 3;

  private final Channel channel;
  private final List<TestClass> classes;
  private final int mutants;
  private final Patience patience;
  private final Census census;
  private final Ambient ambient = new Ambient();
  private long[] loopLimits;
  private Generation generation;
  private Watch watch;

  private Worker(Channel channel, String[] args) throws IOException {
    this.channel = channel;
    classes = TestClass.read(args[0]);
    mutants = Integer.parseInt(args[1]);
    patience = new Patience(Integer.parseInt(args[2]));
    census = new Census(new HashSet<>(Arrays.asList(args).subList(3, args.length)));
  }

  /** Takes the list of tests, the number of mutants, the patience and the classes under test. */
  public static void main(String[] args) throws IOException {
    Channel channel = new Channel();
    try {
      Worker worker = new Worker(channel, args);
      for (String[] request; (request = channel.receive()) != null; ) {
        worker.serve(request);
      }
    } catch (OutOfMemoryError takenDown) {
      Runtime.getRuntime().halt(1);
    } catch (Throwable ours) {
      channel.send("error", Channel.describe(ours));
    }
    Runtime.getRuntime().halt(0);
  }

  private void serve(String[] request) throws IOException, ReflectiveOperationException {
    String mode = request[0];
    if (mode.equals("limits")) {
      loopLimits = new long[request.length - 1];
      for (int i = 0; i < loopLimits.length; i++) {
        loopLimits[i] = Long.parseLong(request[i + 1]);
      }
      return;
    }
    Probe.reset(mutants, Integer.parseInt(request[2]));
    BitSet wanted = new BitSet();
    for (int i = FIRST_TEST_FIELD; i < request.length; i++) {
      wanted.set(Integer.parseInt(request[i]));
    }
    if (wanted.isEmpty()) {
      wanted.set(0, classes.get(classes.size() - 1).end());
    }
    if (!mode.equals("switch")) {
      renew(mode);
    }
    run(wanted, Execution.Purpose.valueOf(request[1]), mode.equals("direct"));
  }

  private void renew(String mode) throws IOException {
    if (generation != null) {
      census.update(generation);
      generation.close();
    }
    ClassLoader loader =
        mode.equals("direct") ? ClassLoader.getSystemClassLoader() : new SuiteLoader();
    generation = new Generation(loader, patience);
    watch = mode.equals("settle") ? new Watch(generation, census, ambient) : null;
  }

  private void run(BitSet wanted, Execution.Purpose purpose, boolean direct)
      throws ReflectiveOperationException {
    Execution execution =
        new Execution(channel, generation, direct ? null : ambient, watch, purpose, loopLimits);
    if (watch != null) {
      watch.begin();
    }
    long start = System.nanoTime();
    execution.run(classes, wanted);
    long took = System.nanoTime() - start;
    String state = execution.disturbed == null ? "clean" : "dirty";
    Unsure why = execution.disturbed;
    try {
      if (!direct) {
        census.update(generation);
        census.check(generation);
        ambient.check();
        ambient.dropThreadGroups();
        checkHeap();
      }
    } catch (Unsure spent) {
      state = "spent";
      why = spent;
    }
    String reason = why == null ? "" : why.getMessage();
    channel.send("done", state, reason, took, Probe.met(), Agent.salted, Probe.takeCoverage());
  }

  /** What earlier runs leave on the heap must not make a later one run out of it. */
  private static void checkHeap() throws Unsure {
    if (heapIsCrowded()) {
      System.gc();
      if (heapIsCrowded()) {
        throw new Unsure("much of the heap stays in use");
      }
    }
  }

  private static boolean heapIsCrowded() {
    Runtime runtime = Runtime.getRuntime();
    return runtime.totalMemory() - runtime.freeMemory() > runtime.maxMemory() / 4;
  }
}
