package tiltyard.tools.randoop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;

/**
 * Starts Randoop, and notes the method under test that was running if the JVM ends early. That
 * happens when the method exits, and from JDK 20 when it hangs, since Randoop cannot stop it.
 */
public final class WatchedMain {
  private WatchedMain() {}

  /** Takes the file for that method's name, and then Randoop's arguments. */
  public static void main(String[] args) throws ReflectiveOperationException {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> note(Paths.get(args[0]))));
    Object rest = Arrays.copyOfRange(args, 1, args.length);
    Class.forName(RandoopTool.MAIN).getMethod("main", String[].class).invoke(null, rest);
  }

  private static void note(Path file) {
    for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
      String method = calledByRandoop(stack);
      if (method != null) {
        try {
          Files.write(file, Collections.singleton(method));
        } catch (IOException cause) {
          throw new UncheckedIOException(cause);
        }
      }
    }
  }

  /** The method that Randoop called by reflection, as Randoop names it; else null. */
  private static String calledByRandoop(StackTraceElement[] stack) {
    String outermost = null;
    boolean isReflective = false;
    for (StackTraceElement frame : stack) {
      String type = frame.getClassName();
      if (type.startsWith("randoop.")) {
        return isReflective ? outermost : null;
      }
      isReflective = type.matches("(java\\.lang|jdk\\.internal|sun)\\.(reflect|invoke)\\..*");
      if (!isReflective) {
        String name = frame.getMethodName();
        outermost = name.equals("<init>") ? type : type + "." + name;
      }
    }
    return null;
  }
}
