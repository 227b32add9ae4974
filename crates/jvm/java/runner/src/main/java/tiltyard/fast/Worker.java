package tiltyard.fast;

import java.io.IOException;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.BitSet;
import java.util.List;
import org.jacoco.tiltyard.Probe;
import tiltyard.runner.Channel;
import tiltyard.runner.TestClass;

/**
 * The fast engine's JVM. The harness puts a version of the class under test in the slot, a folder
 * at the head of the class path, and asks for a run:
 *
 * <ul>
 *   <li>{@code direct}: every test, from the ordinary class path; good once per JVM.
 *   <li>{@code reload}: every test, in a new generation.
 *   <li>{@code settle}: the same, under a {@link Watch}, and the generation is kept.
 *   <li>{@code swap}: the listed tests, after redefining the class in the kept generation.
 * </ul>
 *
 * <p>A run ends with {@code done} and a state: {@code clean}, {@code dirty} (the generation is
 * lost) or {@code spent} (so is the JVM).
 */
public final class Worker {
  private final Channel channel;
  private final List<TestClass> classes;
  private final int mutants;
  private final String target;
  private final String slot;
  private final Census census;
  private final Ambient ambient = new Ambient();
  private long[] loopLimits;
  private Generation generation;
  private Watch watch;

  private Worker(Channel channel, String[] args) throws IOException {
    this.channel = channel;
    classes = TestClass.read(args[0]);
    mutants = Integer.parseInt(args[1]);
    target = args[2];
    slot = args[3];
    census = new Census(target);
  }

  /**
   * Takes the list of tests, the number of mutants, the class under test and its file in the slot.
   */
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
    Probe.reset(mutants);
    BitSet wanted = new BitSet();
    if (mode.equals("swap")) {
      for (int i = 2; i < request.length; i++) {
        wanted.set(Integer.parseInt(request[i]));
      }
      if (!swap()) {
        channel.send("done", "dirty", "the class cannot be redefined", 0, "");
        return;
      }
    } else {
      wanted.set(0, classes.get(classes.size() - 1).end());
      renew(mode);
    }
    run(wanted, request[1].equals("judge"), mode.equals("direct"));
  }

  private void renew(String mode) throws IOException {
    if (generation != null) {
      census.update(generation);
      census.targetLoaders().clear();
      generation.close();
    }
    generation =
        new Generation(
            mode.equals("direct") ? ClassLoader.getSystemClassLoader() : new SuiteLoader());
    watch = mode.equals("settle") ? new Watch(generation, census, ambient) : null;
  }

  private boolean swap() throws IOException {
    byte[] bytes = Files.readAllBytes(Paths.get(slot));
    try {
      for (ClassLoader loader : census.targetLoaders()) {
        Agent.redefine(
            Class.forName(target, false, loader),
            loader == generation.loader ? bytes : EvoSuite.rewrite(loader, target, bytes));
      }
      return true;
    } catch (ReflectiveOperationException
        | UnmodifiableClassException
        | UnsupportedOperationException
        | LinkageError refused) {
      return false;
    }
  }

  private void run(BitSet wanted, boolean judge, boolean direct)
      throws ReflectiveOperationException {
    Execution execution =
        new Execution(
            channel, generation, direct ? null : ambient, watch, judge ? loopLimits : null);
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
        checkHeap();
      }
    } catch (Unsure spent) {
      state = "spent";
      why = spent;
    }
    String reason = why == null ? "" : why.getMessage();
    channel.send("done", state, reason, took, Probe.takeCoverage());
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
