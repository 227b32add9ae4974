package tiltyard.fast;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * A 64-bit hash of which watched classes are initialised, and of all that their static fields lead
 * to. It is the same in any process that has the same state.
 *
 * <p>A strict hash is unknown if those fields lead to an object of any other library. A
 * <em>broad</em> one reads such objects too, and adds the JDK's common global settings.
 */
final class StaticState {
  /** Stands for state that cannot be compared. */
  static final long UNKNOWN = 0;

  /** Beyond this many values, hashing costs more than running the tests. */
  private static final int MOST_VALUES = 50_000;

  /** They never change, whatever caches they fill. */
  private static final Set<Class<?>> VALUES =
      new HashSet<>(
          Arrays.asList(
              String.class,
              Boolean.class,
              Character.class,
              Byte.class,
              Short.class,
              Integer.class,
              Long.class,
              Float.class,
              Double.class,
              BigInteger.class,
              BigDecimal.class,
              Locale.class,
              Class.class));

  /** The JDK's classes whose objects have all their state in their fields. */
  private static final Pattern PLAIN_DATA =
      Pattern.compile(
          "java\\.util\\.([\\w$]+|concurrent\\.(atomic\\.\\w+|ConcurrentHashMap[\\w$]*))"
              + "|java\\.lang\\.(Object|Number|Enum|Record|(Abstract)?StringBu(ilder|ffer))");

  /** Their order may follow identity hashes, which two processes draw differently. */
  private static final List<Class<?>> UNORDERED =
      Arrays.asList(HashMap.class, ConcurrentHashMap.class, IdentityHashMap.class, Hashtable.class);

  /** What a broad hash does not look into: the JVM's own workings, loggers and test frameworks. */
  private static final Pattern OPAQUE =
      Pattern.compile(
          "java\\.lang\\.(ClassLoader|Thread|ThreadGroup|Module|Package|(invoke|reflect|ref)\\..*)"
              + "|(java\\.util\\.logging|jdk\\.internal|sun\\.(?!util)[a-z]+|org\\.slf4j"
              + "|ch\\.qos\\.logback|org\\.apache\\.(logging|log4j)|org\\.(mockito|junit)"
              + "|net\\.bytebuddy)\\..*");

  private static final Comparator<Map.Entry<?, ?>> BY_KEY =
      Comparator.comparing(entry -> nameOf(entry.getKey()));

  private static Object unsafe;
  private static Method isUninitialised;
  private static Method findLoaded;

  private final List<String> names;
  private final boolean isBroad;
  private final Set<String> watched;

  /** By loader, and in the order of the names: the static fields of each initialised class. */
  private final Map<ClassLoader, Field[][]> roots = new LinkedHashMap<>();

  private final Map<Class<?>, Field[]> instanceFields = new HashMap<>();
  private final Map<Object, Integer> numbers = new IdentityHashMap<>();
  private final List<Object> objects = new ArrayList<>();
  private final LambdaNames lambdaNames = new LambdaNames();
  private Method mockTest;
  private long hash;
  private int size;

  StaticState(List<String> names, boolean isBroad) {
    this.isBroad = isBroad;
    this.names = names;
    watched = new HashSet<>(names);
    watch(ClassLoader.getSystemClassLoader());
  }

  static void prepare() throws ReflectiveOperationException {
    unsafe = JdkInternals.unsafe();
    isUninitialised =
        JdkInternals.open(unsafe.getClass().getMethod("shouldBeInitialized", Class.class));
    findLoaded =
        JdkInternals.open(ClassLoader.class.getDeclaredMethod("findLoadedClass", String.class));
  }

  /** Includes the copies of the classes that this loader has. */
  void watch(ClassLoader loader) {
    if (!roots.containsKey(loader)) {
      roots.put(loader, new Field[names.size()][]);
    }
  }

  long hash() {
    hash = 1;
    size = 0;
    try {
      for (Map.Entry<ClassLoader, Field[][]> loader : roots.entrySet()) {
        addClasses(loader.getKey(), loader.getValue());
      }
      if (isBroad) {
        addJdkSettings();
        mockTest = mockTest == null ? findMockTest() : mockTest;
      }
      for (int next = 0; next < objects.size() && size <= MOST_VALUES; next++) {
        addContent(objects.get(next));
      }
      return size <= MOST_VALUES ? hash : UNKNOWN;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unreadable) {
      return UNKNOWN;
    } finally {
      numbers.clear();
      objects.clear();
    }
  }

  private void addJdkSettings() {
    long properties = 0;
    for (Map.Entry<Object, Object> property : System.getProperties().entrySet()) {
      properties += 31L * property.getKey().hashCode() ^ property.getValue().toString().hashCode();
    }
    mix(properties);
    mix(Locale.getDefault().toString());
    mix(TimeZone.getDefault().getID());
    mix(Thread.currentThread().getPriority());
    mix(Thread.currentThread().isInterrupted() ? 1 : 0);
  }

  private void addClasses(ClassLoader loader, Field[][] statics)
      throws ReflectiveOperationException {
    for (int i = 0; i < statics.length; i++) {
      if (statics[i] == null) {
        Object type = findLoaded.invoke(loader, names.get(i));
        if (type != null && !(Boolean) isUninitialised.invoke(unsafe, type)) {
          statics[i] = fields((Class<?>) type, true).toArray(new Field[0]);
        }
      }
      if (statics[i] != null && statics[i].length > 0) {
        mix(i);
        addFields(null, statics[i]);
      }
    }
  }

  private void addContent(Object object) throws ReflectiveOperationException {
    Class<?> type = object.getClass();
    mix(type.isSynthetic() ? lambdaNames.of(type) : type.getName());

    if (type == byte[].class || type == char[].class || type == int[].class) {
      addNumbers(object);
    } else if (type.isArray()) {
      int length = Array.getLength(object);
      mix(length);
      for (int i = 0; i < length && size <= MOST_VALUES; i++) {
        add(Array.get(object, i), type.getComponentType());
      }
    } else if (VALUES.contains(type) || object instanceof Charset && isOfTheJdk(type)) {
      mix(object.toString());
    } else if (isBroad && (object == System.out || object == System.err)) {
      mix(-1);
    } else if (isBroad && object instanceof Path) {
      mix(object.toString());
    } else if (isBroad && UNORDERED.contains(type)) {
      addEntries((Map<?, ?>) object);
    } else if (type == Pattern.class) {
      mix(((Pattern) object).flags() + " " + object);
    } else if (!type.getName().equals("java.util.logging.Logger")) {
      // Whatever uses a logger escapes, so its state need not be compared.
      addFields(object, instanceFields(type));
    }
    if (isBroad && object instanceof Reference) {
      add(((Reference<?>) object).get(), Object.class);
    } else if (isBroad && object instanceof ThreadLocal) {
      add(JdkInternals.valueIfSet((ThreadLocal<?>) object), Object.class);
    }
  }

  private boolean isMock(Object object) throws ReflectiveOperationException {
    boolean mayBeMock = object != null && !VALUES.contains(object.getClass());
    return mayBeMock && (Boolean) mockTest.invoke(null, object);
  }

  /** Until Mockito is in use, there is no mock. */
  private static Method findMockTest() throws ReflectiveOperationException {
    ClassLoader loader = ClassLoader.getSystemClassLoader();
    Class<?> type = (Class<?>) findLoaded.invoke(loader, "org.mockito.internal.util.MockUtil");
    boolean isInUse = type != null && !(Boolean) isUninitialised.invoke(unsafe, type);
    return isInUse ? type.getMethod("isMock", Object.class) : null;
  }

  private void addEntries(Map<?, ?> map) {
    List<Map.Entry<?, ?>> entries = new ArrayList<>(map.entrySet());
    entries.sort(BY_KEY);
    mix(entries.size());
    for (Map.Entry<?, ?> entry : entries) {
      add(entry.getKey(), Object.class);
      add(entry.getValue(), Object.class);
    }
  }

  /** Only classes and enums are sorted. No method of any other key may be called. */
  private static String nameOf(Object key) {
    if (key instanceof Enum) {
      return ((Enum<?>) key).name();
    }
    return key instanceof Class ? ((Class<?>) key).getName() : "";
  }

  /** Tables of numbers are often large, and quick to read without reflection. */
  private void addNumbers(Object array) {
    mix(Array.getLength(array));
    size += Array.getLength(array) / 16;
    if (array instanceof byte[]) {
      for (byte value : (byte[]) array) {
        mix(value);
      }
    } else if (array instanceof char[]) {
      for (char value : (char[]) array) {
        mix(value);
      }
    } else {
      for (int value : (int[]) array) {
        mix(value);
      }
    }
  }

  private void addFields(Object owner, Field[] fields) throws ReflectiveOperationException {
    for (Field field : fields) {
      Object value = field.get(owner);
      if (mockTest != null
          && !field.getType().isPrimitive()
          && !isOfTheJdk(field.getDeclaringClass())
          && isMock(value)) {
        throw new IllegalAccessException("Mockito keeps a mock's calls elsewhere");
      }
      add(value, field.getType());
    }
  }

  /** An object counts by the order in which it was first met, so that sharing shows. */
  private void add(Object value, Class<?> declared) {
    size++;
    if (value == null) {
      mix(-1);
    } else if (declared == long.class) {
      mix((Long) value);
    } else if (declared == double.class) {
      mix(Double.doubleToRawLongBits((Double) value));
    } else if (declared.isPrimitive()) {
      mix(value.hashCode());
    } else {
      Integer number = numbers.putIfAbsent(value, objects.size());
      mix(number == null ? objects.size() : number);
      if (number == null) {
        objects.add(value);
      }
    }
  }

  private Field[] instanceFields(Class<?> type) throws ReflectiveOperationException {
    Field[] known = instanceFields.get(type);
    if (known == null) {
      List<Field> all = new ArrayList<>();
      boolean hasInterfaces = false;
      for (Class<?> each = type; each != null; each = each.getSuperclass()) {
        if (isBroad && OPAQUE.matcher(each.getName()).matches()) {
          break;
        }
        if (each == ThreadLocal.class && (isBroad || !hasInterfaces)) {
          // Nor need a thread-local's value, unless an interface gives a way round the guards.
          break;
        }
        hasInterfaces |= each.getInterfaces().length > 0;
        String name = each.getName();
        boolean isWatched = watched.contains(name) && roots.containsKey(each.getClassLoader());
        if (!isBroad && !isWatched && !PLAIN_DATA.matcher(name).matches()) {
          throw new IllegalAccessException(name);
        }
        all.addAll(fields(each, false));
      }
      known = all.toArray(new Field[0]);
      instanceFields.put(type, known);
    }
    return known;
  }

  private static List<Field> fields(Class<?> type, boolean statics)
      throws ReflectiveOperationException {
    List<Field> fields = new ArrayList<>();
    for (Field field : type.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers()) == statics) {
        fields.add(JdkInternals.open(field));
      }
    }
    return fields;
  }

  private static boolean isOfTheJdk(Class<?> type) {
    return type.getClassLoader() == null;
  }

  private void mix(String text) {
    mix(text.length());
    size += text.length() / 16;
    for (int i = 0; i < text.length(); i++) {
      mix(text.charAt(i));
    }
  }

  private void mix(long value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15L;
    hash ^= hash >>> 29;
  }
}
