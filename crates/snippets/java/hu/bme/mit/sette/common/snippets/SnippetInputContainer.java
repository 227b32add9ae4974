package hu.bme.mit.sette.common.snippets;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** The reference inputs of one snippet. */
public final class SnippetInputContainer implements Iterable<SnippetInput> {
  private final int parameterCount;
  private final List<SnippetInput> inputs = new ArrayList<>();

  public SnippetInputContainer(int parameterCount) {
    if (parameterCount < 0) {
      throw new IllegalArgumentException("the number of parameters is " + parameterCount);
    }
    this.parameterCount = parameterCount;
  }

  /** Adds an input, which must have the container's number of arguments. */
  public SnippetInputContainer add(SnippetInput input) {
    if (input.getParameterCount() != parameterCount) {
      throw new IllegalArgumentException(
          String.format(
              "input %d has %d argument(s), and needs %d",
              inputs.size() + 1, input.getParameterCount(), parameterCount));
    }
    inputs.add(input);
    return this;
  }

  /** Adds the arguments of a call that should return. */
  public SnippetInputContainer addByParameters(Object... parameters) {
    return add(new SnippetInput(null, parameters));
  }

  /** Adds the arguments of a call that should throw. */
  public SnippetInputContainer addByExpectedAndParameters(
      Class<? extends Throwable> expected, Object... parameters) {
    return add(new SnippetInput(expected, parameters));
  }

  public int getParameterCount() {
    return parameterCount;
  }

  public int size() {
    return inputs.size();
  }

  public SnippetInput get(int index) {
    return inputs.get(index);
  }

  public SnippetInput[] toArray() {
    return inputs.toArray(new SnippetInput[0]);
  }

  @Override
  public Iterator<SnippetInput> iterator() {
    return Arrays.asList(toArray()).iterator();
  }
}
