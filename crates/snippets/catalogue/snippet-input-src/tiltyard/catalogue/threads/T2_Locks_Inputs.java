package tiltyard.catalogue.threads;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.util.concurrent.locks.ReentrantLock;

public final class T2_Locks_Inputs {
  private T2_Locks_Inputs() {}

  public static SnippetInputContainer heldLock() {
    ReentrantLock held = new ReentrantLock();
    held.lock();
    held.lock();
    return new SnippetInputContainer(1).addByParameters(held).addByParameters(new ReentrantLock());
  }

  public static SnippetInputContainer blocksWithoutPermits() {
    return new SnippetInputContainer(1).addByParameters(500).addByParameters(501);
  }
}
