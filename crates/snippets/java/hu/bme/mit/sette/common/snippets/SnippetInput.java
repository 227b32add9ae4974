package hu.bme.mit.sette.common.snippets;

/** The arguments of one call, with the exception that it should cause. */
public final class SnippetInput {
  private final Class<? extends Throwable> expected;
  private final Object[] parameters;

  /** A bare {@code null} in the place of the arguments is one argument. */
  public SnippetInput(Class<? extends Throwable> expected, Object... parameters) {
    this.expected = expected;
    this.parameters = parameters == null ? new Object[1] : parameters.clone();
  }

  /** Null if the call should return. */
  public Class<? extends Throwable> getExpected() {
    return expected;
  }

  public int getParameterCount() {
    return parameters.length;
  }

  public Object getParameter(int index) {
    return parameters[index];
  }

  public Object[] getParameters() {
    return parameters.clone();
  }
}
