package tiltyard.services;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

/**
 * Copies of the classes that a suite runs, which tell the runner's {@code Probe} before they
 * <em>escape</em>: before they do anything whose effect the classes' own static fields may not
 * show.
 */
final class AddEscapeProbes {
  /** It prepares and undoes the same things around every test, so it counts as part of JUnit. */
  private static final String SCAFFOLDING = "_scaffolding";

  List<String> classes;
  List<String> classpath;
  int java;
  String out;

  /** Whether only what may go differently in two equal runs counts as an escape. */
  boolean onlyChance;

  private final transient Map<String, ClassNode> watched = new TreeMap<>();
  private final transient Map<String, Boolean> safety = new HashMap<>();

  /** Returns the classes that were copied, or none if one of them has no room for the probes. */
  List<String> call() throws IOException {
    List<String> names = new ArrayList<>();
    try (ClassPath path = new ClassPath(classpath, java)) {
      for (String name : classes) {
        if (path.has(name)) {
          watch(path.bytes(name).get());
        }
      }
      for (String name : watched.keySet()) {
        Path file = Paths.get(out, name + ".class");
        byte[] guarded = guarded(path.bytes(name).get());
        Files.createDirectories(file.getParent());
        Files.write(file, guarded);
        names.add(name.replace('/', '.'));
      }
    } catch (MethodTooLargeException full) {
      names.clear();
    }
    return names;
  }

  private void watch(byte[] bytes) {
    ClassNode type = new ClassNode();
    new ClassReader(bytes).accept(type, ClassReader.SKIP_CODE);
    boolean isNative =
        type.methods.stream().anyMatch(method -> (method.access & Opcodes.ACC_NATIVE) != 0);
    if (!isNative && !type.name.endsWith(SCAFFOLDING)) {
      watched.put(type.name, type);
    }
  }

  private byte[] guarded(byte[] bytes) {
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            return new EscapeProbeAdder(
                super.visitMethod(access, name, descriptor, signature, thrown));
          }
        },
        0);
    return writer.toByteArray();
  }

  /** A method that a watched class inherits is as safe as it is in the class that has it. */
  private boolean isSafeCall(String owner, String name, String descriptor) {
    ClassNode type = watched.get(owner);
    if (type == null) {
      return owner.endsWith(SCAFFOLDING) && name.equals("<init>") || isListed(owner, name);
    }
    return type.methods.stream().anyMatch(it -> it.name.equals(name) && it.desc.equals(descriptor))
        || isSafeCall(type.superName, name, descriptor);
  }

  private boolean declares(String owner, String field) {
    ClassNode type = watched.get(owner);
    return type != null
        && (type.fields.stream().anyMatch(it -> it.name.equals(field))
            || declares(type.superName, field));
  }

  private boolean isListed(String owner, String member) {
    return safety.computeIfAbsent(
        owner + "." + member,
        key -> onlyChance ? SafeCalls.isRepeatable(owner, member) : SafeCalls.has(owner, member));
  }

  private final class EscapeProbeAdder extends MethodVisitor {
    EscapeProbeAdder(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      escapeUnless(isSafeCall(owner, name, descriptor));
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      if (opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC) {
        escapeUnless(
            onlyChance
                || declares(owner, name)
                || opcode == Opcodes.GETSTATIC && isListed(owner, name));
      }
      super.visitFieldInsn(opcode, owner, name, descriptor);
    }

    /** Making a method reference counts as calling the method. */
    @Override
    public void visitInvokeDynamicInsn(
        String name, String descriptor, Handle bootstrap, Object... arguments) {
      boolean isSafe = isSafe(bootstrap);
      for (Object argument : arguments) {
        isSafe &= !(argument instanceof Handle) || isSafe((Handle) argument);
      }
      escapeUnless(isSafe);
      super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
    }

    private boolean isSafe(Handle handle) {
      return isSafeCall(handle.getOwner(), handle.getName(), handle.getDesc());
    }

    private void escapeUnless(boolean isSafe) {
      if (!isSafe) {
        ProbeCode.call("escape", "()V").accept(mv);
      }
    }
  }
}
