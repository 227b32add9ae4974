package tiltyard.snippets;

import hu.bme.mit.sette.common.snippets.SnippetInput;
import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** The bodies of the tests that run reference inputs. They report by failing, as tests can. */
public final class Reference {
  private Reference() {}

  /** Always fails: with the number of a snippet's inputs, or with what is wrong with them. */
  public static void count(String factory, String snippet, int parameters) throws Throwable {
    SnippetInputContainer inputs = inputs(factory, snippet);
    if (inputs == null) {
      throw new Report("it returns null");
    }
    if (inputs.getParameterCount() != parameters) {
      throw new Report(
          "its inputs have "
              + inputs.getParameterCount()
              + " argument(s), and the snippet takes "
              + parameters);
    }
    throw new Report(Integer.toString(inputs.size()));
  }

  /** Calls a snippet with one of its inputs, and fails unless it ends as that expects. */
  public static void call(String container, String factory, String snippet, int index)
      throws Throwable {
    SnippetInput input = inputs(factory, snippet).get(index);
    Throwable thrown = null;
    try {
      for (Method method : Class.forName(container).getDeclaredMethods()) {
        if (method.getName().equals(snippet) && Modifier.isPublic(method.getModifiers())) {
          method.invoke(null, input.getParameters());
        }
      }
    } catch (IllegalArgumentException unfit) {
      throw new Report("its arguments do not have the types of the snippet's parameters");
    } catch (InvocationTargetException wrapped) {
      thrown = wrapped.getCause();
    }
    Class<?> expected = input.getExpected();
    if (expected == null ? thrown != null : !expected.isInstance(thrown)) {
      String wanted = expected == null ? "return" : "throw " + expected.getName();
      throw new Report(
          "it should " + wanted + ", but " + (thrown == null ? "returns" : "throws " + thrown));
    }
  }

  private static SnippetInputContainer inputs(String factory, String snippet) throws Throwable {
    Method method = Class.forName(factory).getDeclaredMethod(snippet);
    method.setAccessible(true);
    try {
      return (SnippetInputContainer) method.invoke(null);
    } catch (InvocationTargetException wrapped) {
      throw wrapped.getCause();
    }
  }

  /** Reaches the harness as its bare message. */
  private static final class Report extends AssertionError {
    private static final long serialVersionUID = 1;

    Report(String message) {
      super(message);
    }

    @Override
    public String toString() {
      return getMessage();
    }
  }
}
