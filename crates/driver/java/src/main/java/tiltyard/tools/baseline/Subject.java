package tiltyard.tools.baseline;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.lang.model.SourceVersion;

/**
 * The subject's classes, and which of them a test may name. They are loaded for reflection and
 * never initialised, so none of their code runs in this JVM.
 */
final class Subject implements Closeable {
  final List<File> classPath;
  final Class<?> target;
  final String testPackage;
  private final SubjectLoader loader;
  private final Map<String, Class<?>> loaded = new HashMap<>();
  private final Map<Class<?>, Boolean> nameable = new HashMap<>();

  Subject(List<File> classPath, String className) throws IOException, ClassNotFoundException {
    this.classPath = classPath;
    loader = new SubjectLoader(classPath, false);
    target = Class.forName(className, false, loader);
    String home = packageOf(className);
    // The JVM lets no class from elsewhere into a signed or sealed package.
    boolean closed =
        !owns(target)
            || target.getSigners() != null
            || target.getPackage() != null && target.getPackage().isSealed();
    testPackage = closed || !home.isEmpty() && !SourceVersion.isName(home) ? "baseline" : home;
  }

  static String packageOf(String className) {
    return className.substring(0, Math.max(0, className.lastIndexOf('.')));
  }

  /** Whether the type is the subject's, not the JDK's. */
  boolean owns(Class<?> type) {
    return !type.isArray() && type.getClassLoader() == loader;
  }

  /** The class of that name, or null if it does not load. */
  Class<?> find(String name) {
    if (!loaded.containsKey(name)) {
      try {
        loaded.put(name, Class.forName(name, false, loader));
      } catch (ClassNotFoundException | LinkageError | SecurityException e) {
        loaded.put(name, null);
      }
    }
    return loaded.get(name);
  }

  /** Whether this simple name already means one of the subject's classes in the tests' package. */
  boolean hasClassInTestPackage(String simpleName) {
    String name = testPackage.isEmpty() ? simpleName : testPackage + "." + simpleName;
    return loader.findResource(name.replace('.', '/') + ".class") != null;
  }

  ConstantPool constantsOf(Class<?> type) throws IOException {
    return new ConstantPool(loader.bytesOf(type.getName()));
  }

  boolean canName(Class<?> type) {
    Boolean known = nameable.get(type);
    if (known == null) {
      try {
        known = isNameable(type);
      } catch (LinkageError e) {
        known = false;
      }
      nameable.put(type, known);
    }
    return known;
  }

  private boolean isNameable(Class<?> type) {
    if (type.isArray()) {
      return canName(type.getComponentType());
    }
    if (type.isPrimitive()) {
      return true;
    }
    String name = type.getCanonicalName();
    if (name == null || type.isSynthetic() || !SourceVersion.isName(name)) {
      return false;
    }
    boolean exported =
        owns(type)
            ? testPackage.isEmpty() || !packageOf(type.getName()).isEmpty()
            : name.matches("(javax?|org\\.w3c|org\\.xml)\\..*");
    Class<?> outer = type.getDeclaringClass();
    return exported && visible(type.getModifiers(), type) && (outer == null || canName(outer));
  }

  boolean canUse(Member member) {
    return !member.isSynthetic() && visible(member.getModifiers(), member.getDeclaringClass());
  }

  private boolean visible(int modifiers, Class<?> home) {
    return Modifier.isPublic(modifiers)
        || !Modifier.isPrivate(modifiers) && packageOf(home.getName()).equals(testPackage);
  }

  /** The closest supertype that a variable can be declared with. */
  Class<?> nearestNameable(Class<?> type) {
    while (type != null && !canName(type)) {
      type = type.getSuperclass();
    }
    return type == null ? Object.class : type;
  }

  @Override
  public void close() throws IOException {
    loader.close();
  }
}
