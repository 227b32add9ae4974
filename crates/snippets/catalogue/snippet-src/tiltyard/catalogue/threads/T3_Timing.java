package tiltyard.catalogue.threads;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

@SetteSnippetContainer(
    category = "T3",
    goal = "Time and scheduling",
    inputFactoryContainer = T3_Timing_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_7)
public final class T3_Timing {
  private T3_Timing() {
    throw new UnsupportedOperationException("Static class");
  }

  /** Real time must pass, which a mocked clock or a short limit on calls prevents. */
  @SetteRequiredStatementCoverage(100)
  public static int sleepsLongEnough(int millis) throws InterruptedException {
    long start = System.nanoTime();
    Thread.sleep(millis > 100 ? 120 : 0);
    if (millis > 100 && System.nanoTime() - start > 100_000_000L) {
      return 1;
    }
    return 0;
  }

  /** A wait must once run out, and once not. */
  @SetteRequiredStatementCoverage(100)
  public static int timesOut(CountDownLatch latch) throws InterruptedException {
    if (latch.await(20, TimeUnit.MILLISECONDS)) {
      return 1;
    }
    return 0;
  }
}
