package tiltyard.tools.baseline;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import tiltyard.tools.baseline.Outcome.Kind;

/**
 * The child JVM in which the subject runs. It answers each step as soon as that ends, so that the
 * {@link Sandbox} knows which one it was if an answer fails to come.
 */
public final class Worker {
  /** Starts each answer, to tell it from whatever else reaches the standard output. */
  static final String MARK = "tiltyard:";

  /** The line that says that a step is taking long because classes are being loaded. */
  static final String LOADING = MARK + "-";

  static final int LOAD = 0;
  static final int RUN = 1;

  private static final long SLOW_NANOS = 50_000_000;
  private static final int MOST_PRINTED = 10_000;
  private static final int MOST_THREADS = 64;

  private final OutputStream answers = new FileOutputStream(FileDescriptor.out);
  private final ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
  private Interpreter interpreter;

  /** How much the current step has printed. Reading input counts as too much. */
  private volatile long printed;

  private Worker() {}

  public static void main(String[] args) {
    BlockingQueue<byte[]> requests = new LinkedBlockingQueue<>();
    // A thread of its own sees the parent go even while the subject hangs.
    new Thread(() -> receive(requests)).start();
    try {
      Worker worker = new Worker();
      worker.divertStreams();
      new Thread(worker::reportLoading).start();
      while (true) {
        worker.serve(new DataInputStream(new ByteArrayInputStream(requests.take())));
      }
    } catch (Throwable e) {
      Runtime.getRuntime().halt(1);
    }
  }

  private static void receive(BlockingQueue<byte[]> requests) {
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)))) {
      while (true) {
        byte[] request = new byte[in.readInt()];
        in.readFully(request);
        requests.add(request);
      }
    } catch (Throwable e) {
      Runtime.getRuntime().halt(0);
    }
  }

  /** A cold call that was taken for a hang would be just as cold in the next JVM. */
  private void reportLoading() {
    try {
      for (long seen = 0; ; Thread.sleep(50)) {
        long loaded = classes.getTotalLoadedClassCount();
        if (loaded != seen) {
          writeLine(LOADING);
        }
        seen = loaded;
      }
    } catch (Throwable e) {
      // Without these reports the parent only gives up on a call sooner.
    }
  }

  private void divertStreams() {
    OutputStream counter =
        new OutputStream() {
          @Override
          public void write(int b) {
            printed++;
          }
        };
    System.setOut(new PrintStream(counter));
    System.setErr(new PrintStream(counter));
    System.setIn(
        new InputStream() {
          @Override
          public int read() {
            printed += MOST_PRINTED + 1;
            return -1;
          }
        });
  }

  private void serve(DataInputStream request) throws IOException {
    if (request.readByte() == LOAD) {
      load(request);
      answer(new Outcome(Kind.NULL, null));
      return;
    }
    boolean timed = request.readBoolean();
    List<Object> variables = new ArrayList<>();
    for (int n = request.readInt(); n > 0; n--) {
      Outcome outcome = step(request, variables, timed);
      answer(outcome);
      if (!outcome.returned()) {
        break;
      }
    }
  }

  /** Starts afresh, with new static state. */
  private void load(DataInputStream request) throws IOException {
    Environment environment = Environment.values()[request.readByte()];
    String target = request.readUTF();
    List<File> classPath = new ArrayList<>();
    for (int n = request.readInt(); n > 0; n--) {
      classPath.add(new File(request.readUTF()));
    }
    TimeZone.setDefault(TimeZone.getTimeZone(environment.timeZone));
    ClassLoader loader = new SubjectLoader(classPath, environment.leapingClock);
    loader.setDefaultAssertionStatus(environment.assertStatements);
    Thread.currentThread().setContextClassLoader(loader);
    interpreter = new Interpreter(loader);
    try {
      // Now, so that a slow initialiser is not taken for a hang of the first call.
      Class.forName(target, true, loader);
    } catch (ClassNotFoundException | Error e) {
      // Each step that needs the class will be rejected.
    }
  }

  private Outcome step(DataInputStream request, List<Object> variables, boolean timed) {
    printed = 0;
    long loaded = classes.getTotalLoadedClassCount();
    long start = System.nanoTime();
    Outcome outcome = interpreter.step(request, variables);
    if (Thread.activeCount() > MOST_THREADS) {
      Runtime.getRuntime().halt(1);
    }
    if (Thread.interrupted() || printed > MOST_PRINTED) {
      return new Outcome(Kind.REJECTED, null);
    }
    boolean slow = timed && System.nanoTime() - start > SLOW_NANOS;
    return slow && loaded == classes.getTotalLoadedClassCount()
        ? new Outcome(Kind.COSTLY, null)
        : outcome;
  }

  private void answer(Outcome outcome) throws IOException {
    writeLine(MARK + outcome.encode());
  }

  private synchronized void writeLine(String line) throws IOException {
    answers.write((line + "\n").getBytes(StandardCharsets.US_ASCII));
  }
}
