package tiltyard.fast;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A copy of all that some classes' static fields lead to, for telling whether a test changed it.
 */
final class Statics {
  /** Beyond this, checking after every test costs more than loading the classes again. */
  private static final int MOST_VALUES = 300_000;

  private final Shape shape = new Shape();
  private final List<Cell> roots = new ArrayList<>();
  private final List<Cell> cells = new ArrayList<>();
  private final Map<Object, Cell> cellOf = new IdentityHashMap<>();
  private long size;

  /** What one object, or one class, held. */
  private static final class Cell {
    Class<?> root;
    Object owner;
    Field[] fields;
    Object held;
  }

  /** Copies the state of an initialised class. */
  void add(Class<?> type) throws Unsure {
    int next = cells.size();
    roots.add(copy(type, null, Shape.staticFields(type)));
    for (; next < cells.size(); next++) {
      if (cells.get(next).held instanceof Object[]) {
        for (Object value : (Object[]) cells.get(next).held) {
          if (!Shape.isLeaf(value) && !cellOf.containsKey(value)) {
            cellOf.put(value, copy(type, value, shape.fieldsOf(value)));
          }
        }
      }
    }
  }

  private Cell copy(Class<?> root, Object owner, Field[] fields) throws Unsure {
    Object held = Shape.read(owner, fields);
    int length = Array.getLength(held);
    size += held instanceof Object[] ? length + 1 : length / 16 + 1;
    if (size > MOST_VALUES) {
      throw new Unsure("there is too much static state to watch");
    }
    Cell cell = new Cell();
    cell.root = root;
    cell.owner = owner;
    cell.fields = fields;
    cell.held = Array.newInstance(held.getClass().getComponentType(), length);
    System.arraycopy(held, 0, cell.held, 0, length);
    cells.add(cell);
    return cell;
  }

  /** Fails unless the state is as it was copied, or has been rebuilt in the very same form. */
  void check() throws Unsure {
    for (Cell cell : cells) {
      if (!untouched(cell)) {
        checkForm();
        return;
      }
    }
  }

  private static boolean untouched(Cell cell) throws Unsure {
    Object now = Shape.read(cell.owner, cell.fields);
    if (!(now instanceof Object[])) {
      return Objects.deepEquals(cell.held, now);
    }
    Object[] before = (Object[]) cell.held;
    for (int i = 0; i < before.length; i++) {
      if (!Shape.same(before[i], ((Object[]) now)[i])) {
        return false;
      }
    }
    return true;
  }

  /**
   * Pairs each copied object with one live object. EvoSuite reruns initialisers after each test.
   */
  private void checkForm() throws Unsure {
    Map<Cell, Object> liveOf = new IdentityHashMap<>();
    Map<Object, Cell> taken = new IdentityHashMap<>();
    Deque<Cell> open = new ArrayDeque<>(roots);
    while (!open.isEmpty()) {
      Cell cell = open.poll();
      Object now = Shape.read(liveOf.get(cell), cell.fields);
      if (!(now instanceof Object[])) {
        require(Objects.deepEquals(cell.held, now), cell);
        continue;
      }
      Object[] before = (Object[]) cell.held;
      Object[] after = (Object[]) now;
      require(before.length == after.length, cell);
      for (int i = 0; i < before.length; i++) {
        Cell child = Shape.isLeaf(before[i]) ? null : cellOf.get(before[i]);
        Object live = after[i];
        if (child == null) {
          require(Shape.same(before[i], live), cell);
        } else if (liveOf.containsKey(child)) {
          require(liveOf.get(child) == live, cell);
        } else {
          require(live != null && live.getClass() == before[i].getClass(), cell);
          require(taken.put(live, child) == null, cell);
          liveOf.put(child, live);
          open.add(child);
        }
      }
    }
  }

  private static void require(boolean same, Cell cell) throws Unsure {
    if (!same) {
      throw new Unsure("static state of " + cell.root.getName() + " changes");
    }
  }
}
