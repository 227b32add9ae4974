package tiltyard.catalogue.threads;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;

@SetteSnippetContainer(
    category = "T2",
    goal = "Locks",
    inputFactoryContainer = T2_Locks_Inputs.class)
public final class T2_Locks {
  private T2_Locks() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The lock must be held already, and twice. */
  @SetteRequiredStatementCoverage(100)
  public static int heldLock(ReentrantLock lock) {
    if (lock.getHoldCount() == 2) {
      return 1;
    }
    return 0;
  }

  /** Too few permits make the call wait for ever, so most inputs hang. */
  @SetteRequiredStatementCoverage(100)
  public static int blocksWithoutPermits(int permits) throws InterruptedException {
    new Semaphore(permits).acquire(500);
    if (permits == 500) {
      return 1;
    }
    return 0;
  }
}
