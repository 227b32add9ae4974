package hu.bme.mit.sette.common.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Further methods whose lines count for a snippet. */
@SetteAnnotation
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface SetteIncludeCoverage {
  /** The class that declares each of the methods. */
  Class<?>[] classes();

  /** Each is {@code *} or {@code name(type, type)}. */
  String[] methods();
}
