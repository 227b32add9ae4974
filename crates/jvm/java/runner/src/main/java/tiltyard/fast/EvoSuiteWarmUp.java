package tiltyard.fast;

import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;

/**
 * Does what the scaffolding of EvoSuite's tests does, on classes of our own, and then puts the
 * settings of its runtime back. It goes by reflection, since the version is the suite's.
 */
final class EvoSuiteWarmUp {
  private static final String RUNTIME = "org.evosuite.runtime.";
  private static final int LOADERS = 8;
  private static final int TESTS = 40;
  private static final String[] SAMPLES = {
    "tiltyard.fast.VintageSample",
    "tiltyard.runner.Mocking$Mocked",
    "tiltyard.runner.Channel",
    "tiltyard.runner.TimeoutStretcher",
    "tiltyard.runner.TestClass",
    "tiltyard.runner.Execution"
  };

  private EvoSuiteWarmUp() {}

  static void run() throws ReflectiveOperationException {
    Class<?> settings = type("RuntimeSettings");
    Map<Field, Object> before = new HashMap<>();
    for (Field field : settings.getFields()) {
      if (!Modifier.isFinal(field.getModifiers())) {
        before.put(field, field.get(null));
      }
    }
    InputStream in = System.in;
    try {
      call(settings, "activateAllMocking");
      settings.getField("resetStaticState").set(null, true);
      settings.getField("useSeparateClassLoader").set(null, true);
      settings.getField("maxNumberOfIterationsPerLoop").set(null, 10_000L);
      for (int round = 0; round < LOADERS; round++) {
        runClass();
      }
    } finally {
      for (Map.Entry<Field, Object> setting : before.entrySet()) {
        setting.getKey().set(null, setting.getValue());
      }
      System.setIn(in);
      call(type("mock.MockFramework"), "disable");
      // It was filled according to the settings.
      call(type("instrumentation.MethodCallReplacementCache"), "resetSingleton");
    }
  }

  private static void runClass() throws ReflectiveOperationException {
    Class<?> sandbox = type("sandbox.Sandbox");
    Object loader = type("instrumentation.EvoClassLoader").getConstructor().newInstance();
    call(type("instrumentation.MethodCallReplacementCache"), "resetSingleton");
    call(type("GuiSupport"), "initialize");
    call(sandbox, "initializeSecurityManagerForSUT");
    try {
      call(type("classhandling.JDKClassResetter"), "init");
      call(type("classhandling.ClassStateSupport"), "initializeClasses", loader, SAMPLES);
      for (int test = 0; test < TESTS; test++) {
        runTest(sandbox, loader);
      }
    } finally {
      call(sandbox, "resetDefaultSecurityManager");
    }
  }

  private static void runTest(Class<?> sandbox, Object loader) throws ReflectiveOperationException {
    Object stopper =
        type("thread.ThreadStopper")
            .getConstructor(type("thread.KillSwitch"), long.class, String[].class)
            .newInstance(instance("thread.KillSwitchHandler"), 3000L, new String[0]);
    call(stopper, "storeCurrentThreads");
    call(stopper, "startRecordingTime");
    call(instance("jvm.ShutdownHookHandler"), "initHandler");
    call(sandbox, "goingToExecuteSUTCode");
    call(instance("Runtime"), "resetRuntime");
    call(type("agent.InstrumentingAgent"), "activate");
    call(stopper, "killAndJoinClientThreads");
    call(instance("jvm.ShutdownHookHandler"), "safeExecuteAddedHooks");
    call(type("classhandling.JDKClassResetter"), "reset");
    call(instance("classhandling.ClassResetter"), "setClassLoader", loader);
    call(type("classhandling.ClassStateSupport"), "resetClasses", (Object) SAMPLES);
    call(sandbox, "doneWithExecutingSUTCode");
    call(type("agent.InstrumentingAgent"), "deactivate");
  }

  private static Class<?> type(String name) throws ClassNotFoundException {
    return Class.forName(RUNTIME + name);
  }

  private static Object instance(String name) throws ReflectiveOperationException {
    return call(type(name), "getInstance");
  }

  /** Calls a method of an object, or a static one of a class. */
  private static Object call(Object target, String name, Object... arguments)
      throws ReflectiveOperationException {
    Class<?> type = target instanceof Class ? (Class<?>) target : target.getClass();
    for (Method method : type.getMethods()) {
      if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
        return method.invoke(target, arguments);
      }
    }
    throw new NoSuchMethodException(name);
  }
}
