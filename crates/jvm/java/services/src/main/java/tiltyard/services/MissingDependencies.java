package tiltyard.services;

import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Looks for classes that the class under test needs and the class path lacks, by following its
 * calls. Libraries have optional dependencies, so only what the class itself names is refused.
 */
final class MissingDependencies {
  /** Code that catches one of these expects that a class may be missing. */
  private static final List<String> PROBING =
      Arrays.asList("java/lang/NoClassDefFoundError", "java/lang/LinkageError");

  private static final int MOST_METHODS = 5000;

  private final ClassPath path;
  private final int java;
  private final Map<String, ClassNode> loaded = new HashMap<>();
  private final Set<MethodNode> seen = new HashSet<>();
  private final Deque<Map.Entry<String, MethodNode>> open = new ArrayDeque<>();

  /** By missing class, the first class found to need it. */
  private final Map<String, String> missing = new TreeMap<>();

  MissingDependencies(ClassPath path, int java) {
    this.path = path;
    this.java = java;
  }

  /**
   * Refuses the classes if one names a missing class. Returns a sentence for each missing class
   * that only the code they call needs.
   */
  List<String> check(List<String> names) throws Refusal {
    for (String name : names) {
      ClassNode type = load(name.replace('.', '/'), name);
      for (MethodNode method : type.methods) {
        seen.add(method);
        for (Type argument : Type.getArgumentTypes(method.desc)) {
          load(argument, type.name);
        }
        load(Type.getReturnType(method.desc), type.name);
      }
      for (MethodNode method : type.methods) {
        scan(type.name, method);
      }
    }
    if (!missing.isEmpty()) {
      throw new Refusal(
          describe().get(0) + "; add the library that has it to the subject's class path");
    }
    try {
      for (int count = 0; count < MOST_METHODS && !open.isEmpty(); count++) {
        Map.Entry<String, MethodNode> next = open.poll();
        scan(next.getKey(), next.getValue());
      }
    } catch (Refusal perhapsOptional) {
      return Arrays.asList(perhapsOptional.getMessage());
    }
    return describe();
  }

  private List<String> describe() {
    List<String> lines = new ArrayList<>();
    missing.forEach(
        (name, user) ->
            lines.add((user + " needs " + name + ", which is missing").replace('/', '.')));
    return lines;
  }

  private void scan(String user, MethodNode method) throws Refusal {
    if (method.tryCatchBlocks.stream().anyMatch(block -> PROBING.contains(block.type))) {
      return;
    }
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof MethodInsnNode) {
        MethodInsnNode call = (MethodInsnNode) instruction;
        follow(load(Type.getObjectType(call.owner), user), call.name, call.desc);
      } else if (instruction instanceof FieldInsnNode) {
        load(((FieldInsnNode) instruction).owner, user);
      } else if (instruction instanceof TypeInsnNode) {
        load(Type.getObjectType(((TypeInsnNode) instruction).desc), user);
      } else if (instruction instanceof LdcInsnNode
          && ((LdcInsnNode) instruction).cst instanceof Type) {
        load((Type) ((LdcInsnNode) instruction).cst, user);
      } else if (instruction instanceof InvokeDynamicInsnNode) {
        for (Object argument : ((InvokeDynamicInsnNode) instruction).bsmArgs) {
          if (argument instanceof Handle) {
            Handle handle = (Handle) argument;
            ClassNode owner = load(Type.getObjectType(handle.getOwner()), user);
            follow(owner, handle.getName(), handle.getDesc());
          }
        }
      }
    }
  }

  private void follow(ClassNode owner, String name, String descriptor) {
    for (ClassNode type = owner; type != null; type = loaded.get(type.superName)) {
      for (MethodNode method : type.methods) {
        if (method.name.equals(name) && method.desc.equals(descriptor)) {
          if (seen.add(method)) {
            open.add(new AbstractMap.SimpleEntry<>(type.name, method));
          }
          return;
        }
      }
    }
  }

  private ClassNode load(Type type, String user) throws Refusal {
    Type element = type.getSort() == Type.ARRAY ? type.getElementType() : type;
    return element.getSort() == Type.OBJECT ? load(element.getInternalName(), user) : null;
  }

  /** The class, with its supertypes loaded; null if it is the JDK's or missing. */
  private ClassNode load(String name, String user) throws Refusal {
    if (loaded.containsKey(name)) {
      return loaded.get(name);
    }
    loaded.put(name, null);
    if (name.startsWith("java/") || path.isOfTheJdk(name)) {
      return null;
    }
    byte[] bytes = path.bytes(name).orElse(null);
    if (bytes == null) {
      missing.put(name, user);
      return null;
    }
    ClassNode type = new ClassNode();
    try {
      ClassChecks.checkVersion(name.replace('/', '.'), bytes, java);
      new ClassReader(bytes).accept(type, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    } catch (RuntimeException unreadable) {
      throw new Refusal("the class file of " + name + " is damaged; fetch or build it again");
    }
    for (String parent : type.interfaces) {
      load(parent, name);
    }
    load(type.superName, name);
    loaded.put(name, type);
    follow(type, "<clinit>", "()V");
    return type;
  }
}
