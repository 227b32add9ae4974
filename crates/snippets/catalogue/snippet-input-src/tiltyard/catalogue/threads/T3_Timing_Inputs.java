package tiltyard.catalogue.threads;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.util.concurrent.CountDownLatch;

public final class T3_Timing_Inputs {
  private T3_Timing_Inputs() {}

  public static SnippetInputContainer sleepsLongEnough() {
    return new SnippetInputContainer(1).addByParameters(101).addByParameters(0);
  }

  public static SnippetInputContainer timesOut() {
    return new SnippetInputContainer(1)
        .addByParameters(new CountDownLatch(0))
        .addByParameters(new CountDownLatch(1));
  }
}
