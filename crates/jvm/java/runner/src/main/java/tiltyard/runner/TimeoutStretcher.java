package tiltyard.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.Test;
import org.junit.runner.Runner;
import org.junit.runners.model.FrameworkMethod;
import org.junit.runners.model.TestTimedOutException;

/**
 * Stretches the limits of {@code @Test(timeout)}. They run on the wall clock, so on a machine that
 * gives the JVM half a core a test must have twice as long.
 */
public final class TimeoutStretcher {
  private static final int NONE = 100;

  private final int percent;
  private final Set<Long> stretched = new HashSet<>();

  /** Limits will be this percentage of what the tests ask for. */
  public TimeoutStretcher(int percent) {
    this.percent = percent;
  }

  /** Applies to a runner, and to the runners within it. */
  void apply(Runner runner) throws ReflectiveOperationException {
    if (percent == NONE || !RunnerChildren.exist(runner)) {
      return;
    }
    List<Object> children = new ArrayList<>();
    for (Object child : RunnerChildren.of(runner)) {
      if (child instanceof Runner) {
        apply((Runner) child);
      }
      children.add(child instanceof FrameworkMethod ? stretch((FrameworkMethod) child) : child);
    }
    RunnerChildren.set(runner, children);
  }

  /** The percentage to which the limit that ran out was stretched, or 0 if this is no timeout. */
  public int of(Throwable thrown) {
    if (thrown instanceof TestTimedOutException) {
      TestTimedOutException late = (TestTimedOutException) thrown;
      long millis = TimeUnit.MILLISECONDS.convert(late.getTimeout(), late.getTimeUnit());
      return stretched.contains(millis) ? percent : NONE;
    }
    // JUnit 5's @Timeout and assertTimeout, and the limits of JUnit before 4.12.
    boolean byText =
        thrown instanceof TimeoutException
            || thrown.getClass() == Exception.class
            || thrown.getClass().getName().equals("org.opentest4j.AssertionFailedError");
    String text = byText ? Channel.describe(thrown) : "";
    return text.contains(" timed out after ") || text.contains("exceeded timeout of") ? NONE : 0;
  }

  private FrameworkMethod stretch(FrameworkMethod method) {
    Test asked = method.getAnnotation(Test.class);
    if (asked == null || asked.timeout() <= 0) {
      return method;
    }
    long limit = (long) (asked.timeout() * (percent / (double) NONE));
    stretched.add(limit);
    Object given =
        Proxy.newProxyInstance(
            Test.class.getClassLoader(),
            new Class<?>[] {Test.class},
            (Object proxy, Method called, Object[] args) ->
                called.getName().equals("timeout") ? (Object) limit : called.invoke(asked, args));
    return new FrameworkMethod(method.getMethod()) {
      @Override
      public <T extends Annotation> T getAnnotation(Class<T> kind) {
        return kind == Test.class ? kind.cast(given) : super.getAnnotation(kind);
      }
    };
  }
}
