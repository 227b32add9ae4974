package tiltyard.catalogue.threads;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

@SetteSnippetContainer(
    category = "T1",
    goal = "Work in other threads",
    inputFactoryContainer = T1_Threads_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_8)
public final class T1_Threads {
  private T1_Threads() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The branch runs in another thread, which a tracer of one thread does not see. */
  @SetteRequiredStatementCoverage(100)
  public static int branchInThread(final int x) throws InterruptedException {
    final int[] result = new int[1];
    Thread worker =
        new Thread() {
          @Override
          public void run() {
            if (x * 3 == 963) {
              result[0] = 1;
            }
          }
        };
    worker.start();
    worker.join();
    return result[0];
  }

  /** The value comes back through an executor and a future. */
  @SetteRequiredStatementCoverage(100)
  public static int throughExecutor(int x) throws InterruptedException, ExecutionException {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    Future<Integer> doubled = pool.submit(() -> x * 2);
    pool.shutdown();
    if (doubled.get() == 246) {
      return 1;
    }
    return 0;
  }

  /** It leaves a thread behind, which keeps a JVM from ending by itself. */
  @SetteRequiredStatementCoverage(100)
  public static int leavesThread(boolean leave) {
    if (leave) {
      new Thread(() -> LockSupport.parkNanos(60_000_000_000L)).start();
      return 1;
    }
    return 0;
  }
}
