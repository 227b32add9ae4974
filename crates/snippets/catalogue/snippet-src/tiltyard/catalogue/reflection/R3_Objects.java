package tiltyard.catalogue.reflection;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.function.IntUnaryOperator;

@SetteSnippetContainer(
    category = "R3",
    goal = "Objects through reflection",
    inputFactoryContainer = R3_Objects_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_8)
public final class R3_Objects {
  private R3_Objects() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The condition is on a private field that is read by its name. */
  @SetteRequiredStatementCoverage(100)
  public static int privateField(Safe safe) throws ReflectiveOperationException {
    Field field = Safe.class.getDeclaredField("content");
    field.setAccessible(true);
    if (field.getInt(safe) == 1789) {
      return 1;
    }
    return 0;
  }

  /** The input passes through a class that is made at run time. */
  @SetteRequiredStatementCoverage(100)
  public static int dynamicProxy(int x) {
    InvocationHandler handler = (proxy, method, arguments) -> (Integer) arguments[0] - 50;
    Class<?>[] types = {IntUnaryOperator.class};
    IntUnaryOperator made = (IntUnaryOperator) Proxy.newProxyInstance(null, types, handler);
    if (made.applyAsInt(x) == 700) {
      return 1;
    }
    return 0;
  }
}
