package hu.bme.mit.sette.common.annotations;

import hu.bme.mit.sette.common.snippets.JavaVersion;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** A class that holds snippets. */
@SetteAnnotation
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface SetteSnippetContainer {
  /** What the name of the class starts with. */
  String category();

  /** What its snippets examine. */
  String goal();

  /** The class with the reference inputs; {@code Void} for none. */
  Class<?> inputFactoryContainer() default Void.class;

  /** The oldest Java that the class can be compiled for. */
  JavaVersion requiredJavaVersion() default JavaVersion.JAVA_6;

  /** Whether each test gets a JVM of its own. */
  boolean forkDuringEvaluation() default false;
}
