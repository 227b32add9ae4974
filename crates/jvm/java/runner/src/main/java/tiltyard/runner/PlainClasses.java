package tiltyard.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.TestIdentifier;

/**
 * Tells which JUnit 5 classes pass no object from one test to another, except in static fields. An
 * extension may keep anything, as Spring's keeps the application.
 */
final class PlainClasses {
  private static final String MOCKITO = "org.mockito.junit.jupiter.MockitoExtension";

  private boolean hasPlainDefaults;

  void configure(ConfigurationParameters parameters) {
    String lifecycle = parameters.get("junit.jupiter.testinstance.lifecycle.default").orElse("");
    hasPlainDefaults =
        !lifecycle.trim().equalsIgnoreCase("per_class")
            && !parameters
                .getBoolean("junit.jupiter.extensions.autodetection.enabled")
                .orElse(false);
  }

  boolean has(TestIdentifier container) {
    TestSource source = container.getSource().orElse(null);
    if (!hasPlainDefaults || !(source instanceof ClassSource)) {
      return false;
    }
    try {
      Class<?> type = ((ClassSource) source).getJavaClass();
      for (Class<?> each = type; each != null; each = each.getEnclosingClass()) {
        if (!isPlain(each)) {
          return false;
        }
      }
      return true;
    } catch (RuntimeException | LinkageError unreadable) {
      return false;
    }
  }

  private static boolean isPlain(Class<?> type) {
    for (Annotation annotation : type.getAnnotations()) {
      if (annotation.annotationType().getName().endsWith("ParameterizedClass")) {
        return false;
      }
    }
    for (Class<?> each = type; each != null; each = each.getSuperclass()) {
      for (Field field : each.getDeclaredFields()) {
        if (field.isAnnotationPresent(RegisterExtension.class)) {
          return false;
        }
      }
    }
    return !AnnotationSupport.isAnnotated(type, TestInstance.class) && !hasUnknownExtension(type);
  }

  private static boolean hasUnknownExtension(AnnotatedElement type) {
    for (ExtendWith annotation :
        AnnotationSupport.findRepeatableAnnotations(type, ExtendWith.class)) {
      for (Class<?> extension : annotation.value()) {
        if (!extension.getName().equals(MOCKITO)) {
          return true;
        }
      }
    }
    return false;
  }
}
