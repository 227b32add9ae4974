package tiltyard.catalogue.reflection;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.lang.reflect.Method;

public final class R2_Methods_Inputs {
  private R2_Methods_Inputs() {}

  public static SnippetInputContainer methodObject() {
    return new SnippetInputContainer(1)
        .addByParameters(method("open", int.class))
        .addByParameters(method("toString"));
  }

  public static SnippetInputContainer reflectiveCall() {
    return new SnippetInputContainer(1).addByParameters(2467).addByParameters(0);
  }

  private static Method method(String name, Class<?>... parameters) {
    try {
      return Safe.class.getMethod(name, parameters);
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }
}
