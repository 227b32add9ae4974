package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;

public final class M1_Lambdas_Inputs {
  private M1_Lambdas_Inputs() {}

  public static SnippetInputContainer branchInLambda() {
    return new SnippetInputContainer(1).addByParameters(489).addByParameters(0);
  }

  public static SnippetInputContainer capturedValue() {
    return new SnippetInputContainer(2).addByParameters(700, 300).addByParameters(0, 0);
  }

  public static SnippetInputContainer functionParameter() {
    return new SnippetInputContainer(1)
        .addByParameters((IntUnaryOperator) x -> x * x)
        .addByParameters(IntUnaryOperator.identity());
  }

  public static SnippetInputContainer choosyPredicate() {
    return new SnippetInputContainer(1)
        .addByParameters((Predicate<String>) "knight"::equals)
        .addByParameters((Predicate<String>) String::isEmpty);
  }

  public static SnippetInputContainer composedReferences() {
    return new SnippetInputContainer(1).addByParameters("  joust ").addByParameters("");
  }

  public static SnippetInputContainer deferredLambda() {
    return new SnippetInputContainer(1).addByParameters(1999);
  }

  public static SnippetInputContainer defaultMethod() {
    return new SnippetInputContainer(1).addByParameters(23).addByParameters(9);
  }
}
