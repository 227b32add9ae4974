package tiltyard.services;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/** Computes stack map frames from the subject's class files. ASM's own way would load them. */
final class FrameWriter extends ClassWriter {
  private final ClassPath path;

  FrameWriter(int version, ClassPath path) {
    super((version & 0xffff) > Opcodes.V1_6 ? COMPUTE_FRAMES : COMPUTE_MAXS);
    this.path = path;
  }

  /** The verifier takes any object for any interface, so only superclasses matter. */
  @Override
  protected String getCommonSuperClass(String first, String second) {
    List<String> common = supertypes(first);
    common.retainAll(supertypes(second));
    return common.isEmpty() ? "java/lang/Object" : common.get(0);
  }

  private List<String> supertypes(String type) {
    List<String> supertypes = new ArrayList<>();
    for (String next = type; next != null && !supertypes.contains(next); ) {
      supertypes.add(next);
      next = path.bytes(next).map(bytes -> new ClassReader(bytes).getSuperName()).orElse(null);
    }
    return supertypes;
  }
}
