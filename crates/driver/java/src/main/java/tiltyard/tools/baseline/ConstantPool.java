package tiltyard.tools.baseline;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The constant pool of a class file (JVMS 4.4): its literals, and the methods that it calls. */
final class ConstantPool {
  private static final int UTF8 = 1;
  private static final int INTEGER = 3;
  private static final int FLOAT = 4;
  private static final int LONG = 5;
  private static final int DOUBLE = 6;
  private static final int CLASS = 7;
  private static final int STRING = 8;
  private static final int METHOD = 10;
  private static final int NAME_AND_TYPE = 12;

  /** The bytes that follow each tag; 0 for tags that do not exist. */
  private static final int[] SIZES = {
    0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2
  };

  private static final int COUNT_OFFSET = 8;

  private final byte[] bytes;
  private final ByteBuffer file;
  private final int[] tags;
  private final int[] offsets;
  private final int end;

  ConstantPool(byte[] bytes) throws IOException {
    this.bytes = bytes;
    file = ByteBuffer.wrap(bytes);
    try {
      tags = new int[file.getChar(COUNT_OFFSET)];
      offsets = new int[tags.length];
      int at = COUNT_OFFSET + 2;
      for (int i = 1; i < tags.length; i++) {
        int tag = bytes[at++];
        if (SIZES[tag] == 0) {
          throw new IOException("unknown constant pool tag " + tag);
        }
        tags[i] = tag;
        offsets[i] = at;
        at += SIZES[tag] + (tag == UTF8 ? file.getChar(at) : 0);
        if (tag == LONG || tag == DOUBLE) {
          i++;
        }
      }
      end = at;
    } catch (IndexOutOfBoundsException e) {
      throw new IOException("malformed constant pool", e);
    }
  }

  /** The strings and numbers. */
  List<Object> literals() throws IOException {
    List<Object> literals = new ArrayList<>();
    for (int i = 1; i < tags.length; i++) {
      if (tags[i] == STRING) {
        literals.add(text(field(i, 0)));
      } else if (tags[i] == INTEGER) {
        literals.add(file.getInt(offsets[i]));
      } else if (tags[i] == FLOAT) {
        literals.add(file.getFloat(offsets[i]));
      } else if (tags[i] == LONG) {
        literals.add(file.getLong(offsets[i]));
      } else if (tags[i] == DOUBLE) {
        literals.add(file.getDouble(offsets[i]));
      }
    }
    return literals;
  }

  /**
   * The class file with calls of some static methods sent to methods of {@code host}. Only the pool
   * changes, so the code and its stack maps stay valid.
   */
  byte[] redirect(Map<String, String> replacements, Class<?> host) throws IOException {
    ByteBuffer patched = ByteBuffer.wrap(bytes.clone());
    ByteArrayOutputStream added = new ByteArrayOutputStream();
    DataOutputStream entries = new DataOutputStream(added);
    int count = tags.length;
    for (int i = 1; i < tags.length && count + 4 <= 0xffff; i++) {
      if (tags[i] != METHOD) {
        continue;
      }
      int signature = field(i, 1);
      String owner = text(field(field(i, 0), 0));
      String replacement =
          replacements.get(owner + "." + text(field(signature, 0)) + text(field(signature, 1)));
      if (replacement != null) {
        entries.writeByte(UTF8);
        entries.writeUTF(host.getName().replace('.', '/'));
        entries.writeByte(CLASS);
        entries.writeShort(count);
        entries.writeByte(UTF8);
        entries.writeUTF(replacement);
        entries.writeByte(NAME_AND_TYPE);
        entries.writeShort(count + 2);
        entries.writeShort(field(signature, 1));
        patched.putChar(offsets[i], (char) (count + 1));
        patched.putChar(offsets[i] + 2, (char) (count + 3));
        count += 4;
      }
    }
    patched.putChar(COUNT_OFFSET, (char) count);
    ByteArrayOutputStream result = new ByteArrayOutputStream();
    result.write(patched.array(), 0, end);
    added.writeTo(result);
    result.write(bytes, end, bytes.length - end);
    return result.toByteArray();
  }

  private int field(int entry, int position) {
    return file.getChar(offsets[entry] + 2 * position);
  }

  private String text(int entry) throws IOException {
    int at = offsets[entry];
    return new DataInputStream(new ByteArrayInputStream(bytes, at, bytes.length - at)).readUTF();
  }
}
