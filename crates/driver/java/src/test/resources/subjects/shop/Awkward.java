package shop;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Signatures and results that are easy to turn into source that does not compile. */
public class Awkward extends Base<String> {
  public interface Shape {
    int sides();
  }

  public static class Square implements Shape {
    public int sides() {
      return 4;
    }
  }

  public enum Mode {
    PLAIN,
    FANCY {}
  }

  public class Inner {}

  private static class Secret extends RuntimeException {}

  public int pick(Object o) {
    return 1;
  }

  public int pick(String s) {
    return 2;
  }

  public int pick(long n) {
    return 3;
  }

  public int pick(Integer n) {
    return 4;
  }

  public int pick(Object... many) {
    return many == null ? 5 : many.length;
  }

  public int clash(List<String> strings) {
    return 1;
  }

  public int clash(Collection<Integer> numbers) {
    return 2;
  }

  public static <T extends Number & Comparable<T>> T both(T value) {
    return value;
  }

  public static <T extends Comparable<T>> T first(T a, T b) {
    return a;
  }

  public static <T> T lookUp(Map<String, ? extends T> map, Class<T> type, Comparable<Long> key) {
    return null;
  }

  public int measure(Shape shape, Mode mode, Test test, Inner inner) {
    return shape.sides() + mode.ordinal();
  }

  public Mode fancy() {
    return Mode.FANCY;
  }

  public Secret secret() {
    return new Secret();
  }

  public void reveal(Secret secret) {}

  public void hide() {
    throw new Secret();
  }

  public void undeclared() {
    Awkward.<RuntimeException>sneak(new IOException());
  }

  @SuppressWarnings("unchecked")
  private static <E extends Throwable> void sneak(Throwable thrown) throws E {
    throw (E) thrown;
  }

  public double[] odd() {
    return new double[] {Double.NaN, -0.0, 1 / 0.0};
  }

  public String endless() {
    return new String(new char[70_000]);
  }

  public java.sql.Date dates(java.util.Date date) {
    return null;
  }

  public boolean opens(String password) {
    return "open sesame".equals(password);
  }
}

class Base<T> {
  public T echo(T value) {
    return value;
  }
}
