package shop;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;

/** Does to its JVM what a generator must survive. */
public class Hostile {
  /** Never finishes loading. */
  public static class Stuck {
    static {
      spin();
    }
  }

  public static int sum(int a, int b) {
    return a + b;
  }

  public static void chatter() throws IOException {
    System.out.println("READY");
    new FileOutputStream(FileDescriptor.out).write(new byte[] {'?', '\n', '!'});
  }

  public static void spin() {
    while (true) {}
  }

  public static void exit() {
    System.exit(0);
  }

  public static void halt() {
    Runtime.getRuntime().halt(3);
  }

  public static int hoard() {
    return new long[1 << 30].length;
  }

  public static int ask() throws IOException {
    return System.in.read();
  }
}
