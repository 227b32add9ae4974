package hu.bme.mit.sette.common.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The share of a snippet's lines that can be reached. */
@SetteAnnotation
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface SetteRequiredStatementCoverage {
  /** From 0 to 100. */
  double value();
}
