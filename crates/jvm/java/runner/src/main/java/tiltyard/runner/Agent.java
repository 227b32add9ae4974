package tiltyard.runner;

import java.lang.instrument.Instrumentation;

/** Holds what the JVM gives only to an agent: the means to list and to replace classes. */
public final class Agent {
  private static Instrumentation instrumentation;

  private Agent() {}

  /** Called by the JVM. */
  public static void premain(String args, Instrumentation given) {
    instrumentation = given;
  }

  /** Null in a JVM that was started without it. */
  public static Instrumentation instrumentation() {
    return instrumentation;
  }
}
