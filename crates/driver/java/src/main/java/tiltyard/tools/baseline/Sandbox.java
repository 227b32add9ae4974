package tiltyard.tools.baseline;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Runs sequences in a child JVM, and replaces that JVM when the subject hangs it or ends it. */
final class Sandbox implements Closeable {
  private final List<File> classPath;
  private final String target;
  private final long callLimitMillis;
  private final boolean unusual;
  private Environment environment = Environment.PLAIN;
  private WorkerProcess child;
  private WorkerProcess spare;
  private boolean loaded;
  private int deaths;

  /** Starts the JVM without waiting for it. For {@code unusual}, see {@link WorkerProcess}. */
  Sandbox(List<File> classPath, String target, Schedule schedule, boolean unusual)
      throws IOException {
    this.classPath = classPath;
    this.target = target;
    this.unusual = unusual;
    callLimitMillis = schedule.callLimitMillis;
    child = new WorkerProcess(unusual);
  }

  /** Lets the next run start from fresh static state. */
  void reset(Environment next) {
    environment = next;
    loaded = false;
  }

  /**
   * Gives each sequence's outcomes, up to the first step that did not return. The list is shorter
   * than the batch if time ran out or the subject does not load. With {@code timed}, a slow step
   * counts as failed, and a fatal one ends the batch, so that the caller can avoid its like.
   */
  List<List<Outcome>> run(List<Sequence> batch, boolean timed, Deadline deadline)
      throws IOException, InterruptedException {
    List<List<Outcome>> results = new ArrayList<>();
    while (results.size() < batch.size() && !deadline.passed() && load(deadline)) {
      List<Sequence> rest = batch.subList(results.size(), batch.size());
      send(rest, timed);
      for (int i = 0; i < rest.size() && child != null; i++) {
        // A replay waits longer: these calls have been quick before, so the machine is to blame.
        List<Outcome> outcomes = collect(rest.get(i), callLimitMillis * (timed ? 1 : 3), deadline);
        if (deadline.passed()) {
          stop();
          return results;
        }
        results.add(outcomes);
      }
      if (timed) {
        break;
      }
    }
    return results;
  }

  private List<Outcome> collect(Sequence sequence, long callLimit, Deadline deadline)
      throws InterruptedException {
    List<Outcome> outcomes = new ArrayList<>();
    Outcome outcome;
    do {
      outcome = child.await(callLimit, deadline);
      outcomes.add(outcome);
    } while (outcome.returned() && outcomes.size() < sequence.steps.size());
    if (outcome.kind == Outcome.Kind.FATAL) {
      stop();
      deaths++;
    }
    return outcomes;
  }

  private boolean load(Deadline deadline) throws IOException, InterruptedException {
    if (child == null) {
      child = spare != null ? spare : new WorkerProcess(unusual);
      // A subject that has ended two JVMs will end more.
      spare = deaths > 1 ? new WorkerProcess(unusual) : null;
    }
    if (!loaded) {
      ByteArrayOutputStream request = new ByteArrayOutputStream();
      DataOutputStream out = new DataOutputStream(request);
      out.writeByte(Worker.LOAD);
      out.writeByte(environment.ordinal());
      out.writeUTF(target);
      out.writeInt(classPath.size());
      for (File entry : classPath) {
        out.writeUTF(entry.getPath());
      }
      ByteArrayOutputStream framed = new ByteArrayOutputStream();
      frame(request, framed);
      child.send(framed.toByteArray());
      loaded = child.await(deadline.millisLeft(), deadline).returned();
      if (!loaded) {
        stop();
      }
    }
    return loaded;
  }

  private void send(List<Sequence> batch, boolean timed) throws IOException {
    ByteArrayOutputStream framed = new ByteArrayOutputStream();
    for (Sequence sequence : batch) {
      ByteArrayOutputStream request = new ByteArrayOutputStream();
      DataOutputStream out = new DataOutputStream(request);
      out.writeByte(Worker.RUN);
      out.writeBoolean(timed);
      sequence.write(out);
      frame(request, framed);
    }
    child.send(framed.toByteArray());
  }

  private static void frame(ByteArrayOutputStream request, ByteArrayOutputStream framed)
      throws IOException {
    new DataOutputStream(framed).writeInt(request.size());
    request.writeTo(framed);
  }

  /** Ends the JVM. The next run starts another, in a new folder. */
  void stop() {
    if (child != null) {
      child.kill();
    }
    child = null;
    loaded = false;
  }

  /** Ends the JVM and any spare one. */
  void stopAll() {
    stop();
    if (spare != null) {
      spare.kill();
    }
    spare = null;
  }

  @Override
  public void close() {
    stopAll();
  }
}
