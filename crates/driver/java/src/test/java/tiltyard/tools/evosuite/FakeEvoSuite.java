package tiltyard.tools.evosuite;

/** Stands in for EvoSuite's main class: prints what it was given, and a line of the protocol. */
public final class FakeEvoSuite {
  private FakeEvoSuite() {}

  public static void main(String[] args) throws InterruptedException {
    System.out.println("CLASSPATH");
    System.out.println(String.join(" ", args) + " in " + System.getProperty("user.dir"));
    if (args[1].equals("Endless")) {
      Thread.sleep(60_000);
    }
  }
}
