package tiltyard.runner;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/**
 * Lines of tab-separated fields to and from the harness. The pipes are opened before any sandbox
 * is, and are plain file streams, which an interrupt does not close.
 */
public final class Channel implements Closeable {
  private static final int LONGEST_MESSAGE = 400;

  private final BufferedReader requests;
  private final OutputStream replies;

  /** Opens the pipes, and silences the standard streams, which tests flood. */
  public Channel() throws IOException {
    this(System.getenv("TILTYARD_REQUESTS"), System.getenv("TILTYARD_REPLIES"));
    System.setOut(new PrintStream(new Nowhere()));
    System.setErr(new PrintStream(new Nowhere()));
  }

  private Channel(String from, String to) throws IOException {
    requests =
        new BufferedReader(
            new InputStreamReader(new FileInputStream(from), StandardCharsets.UTF_8));
    replies = new FileOutputStream(to);
  }

  /** One that nobody listens to. */
  public static Channel toNowhere() throws IOException {
    return new Channel("/dev/null", "/dev/null");
  }

  @Override
  public void close() throws IOException {
    requests.close();
    replies.close();
  }

  /** The next request, or null at the end. */
  public String[] receive() throws IOException {
    String line = requests.readLine();
    return line == null ? null : line.split("\t", -1);
  }

  /** Sends one line at once, since the JVM may not live to send another. */
  public synchronized void send(Object... fields) {
    StringBuilder line = new StringBuilder();
    for (Object field : fields) {
      line.append(field).append('\t');
    }
    line.setCharAt(line.length() - 1, '\n');
    try {
      replies.write(line.toString().getBytes(StandardCharsets.UTF_8));
    } catch (IOException harnessGone) {
      Runtime.getRuntime().halt(1);
    }
  }

  /** A throwable as one short field. Its methods are the subject's code, and may fail too. */
  public static String describe(Throwable thrown) {
    String text;
    try {
      text = String.valueOf(thrown.toString());
    } catch (Throwable again) {
      text = thrown.getClass().getName();
    }
    text = text.substring(0, Math.min(text.length(), LONGEST_MESSAGE));
    return text.replace('\t', ' ').replace('\n', ' ').replace('\r', ' ');
  }

  private static final class Nowhere extends OutputStream {
    @Override
    public void write(int value) {}

    @Override
    public void write(byte[] bytes, int offset, int length) {}
  }
}
