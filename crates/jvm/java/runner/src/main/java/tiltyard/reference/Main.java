package tiltyard.reference;

import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import org.jacoco.tiltyard.Probe;
import tiltyard.runner.Channel;
import tiltyard.runner.ClassReplacer;
import tiltyard.runner.Execution;
import tiltyard.runner.Mocking;
import tiltyard.runner.TestClass;
import tiltyard.runner.TimeoutStretcher;

/** A fresh JVM: runs the listed tests once, and ends. */
public final class Main {
  private Main() {}

  /**
   * Takes the list of tests, the number of mutants, the percentage for {@link TimeoutStretcher},
   * and the frameworks in use.
   */
  public static void main(String[] args) throws IOException {
    Channel channel = new Channel();
    try {
      Probe.reset(Integer.parseInt(args[1]));
      CoverageReporter.installIfAsked(channel);
      boolean usesEvoSuite = Arrays.asList(args).contains("evosuite");
      ClassReplacer.install(new File(args[0]).getParentFile(), !usesEvoSuite, channel);
      if (Arrays.asList(args).contains("mockito")) {
        Mocking.start();
      }
      Execution execution = new Execution(channel, new TimeoutStretcher(Integer.parseInt(args[2])));
      execution.run(TestClass.read(args[0]));
      execution.finish();
      Runtime.getRuntime().halt(0);
    } catch (OutOfMemoryError outOfMemory) {
      Runtime.getRuntime().halt(1);
    } catch (Throwable ours) {
      channel.send("error", Channel.describe(ours));
    }
  }
}
