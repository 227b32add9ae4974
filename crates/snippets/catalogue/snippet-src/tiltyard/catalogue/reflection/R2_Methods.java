package tiltyard.catalogue.reflection;

import hu.bme.mit.sette.common.annotations.SetteIncludeCoverage;
import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;
import java.lang.reflect.Method;

@SetteSnippetContainer(
    category = "R2",
    goal = "Methods as values",
    inputFactoryContainer = R2_Methods_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_8)
public final class R2_Methods {
  private R2_Methods() {
    throw new UnsupportedOperationException("Static class");
  }

  /** A Method has no constructor, and comes only from a look-up. */
  @SetteRequiredStatementCoverage(100)
  public static int methodObject(Method method) {
    if (method.getParameterCount() == 1) {
      return 1;
    }
    return 0;
  }

  /** The call goes through reflection, and the lines of its target count. */
  @SetteRequiredStatementCoverage(100)
  @SetteIncludeCoverage(classes = Safe.class, methods = "open(int)")
  public static Object reflectiveCall(int code) throws ReflectiveOperationException {
    return Safe.class.getMethod("open", int.class).invoke(new Safe(0), code + 1);
  }
}
