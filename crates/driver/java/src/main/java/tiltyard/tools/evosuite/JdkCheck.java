package tiltyard.tools.evosuite;

import java.io.File;
import java.io.IOException;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** Says beforehand whether an EvoSuite jar can run on this JVM; its own errors are obscure. */
final class JdkCheck {
  private static final String REMEDY =
      " Install a JDK 8, such as conda-forge's (micromamba create -n jdk8 -c conda-forge"
          + " openjdk=8) or Temurin 8 (https://adoptium.net), and name its folder with"
          + " --java HOME.";

  private JdkCheck() {}

  /** Returns the home of the JDK that we run on, if the jar can use it. */
  static File check(File jar) throws IOException {
    int java = Integer.parseInt(System.getProperty("java.specification.version").replace("1.", ""));
    int newest = isVersionOneZero(jar) ? 8 : 11;
    if (java > newest) {
      throw new IOException(
          (jar.getName() + " needs JDK " + (newest == 8 ? "8" : "8 to " + newest))
              + (", but this is JDK " + java + "." + REMEDY));
    }
    File home = new File(System.getProperty("java.home"));
    // On JDK 8, java.home is the jre folder inside the JDK.
    for (File jdk : new File[] {home, home.getParentFile()}) {
      if (new File(jdk, "bin/javac").isFile()) {
        return jdk;
      }
    }
    throw new IOException("EvoSuite needs a compiler, and " + home + " has none." + REMEDY);
  }

  static boolean isVersionOneZero(File jar) throws IOException {
    return versionOf(jar).startsWith("1.0.");
  }

  private static String versionOf(File jar) throws IOException {
    try (JarFile file = new JarFile(jar)) {
      Manifest manifest = file.getManifest();
      if (manifest == null || manifest.getMainAttributes().getValue("Main-Class") == null) {
        throw new IOException("it has no main class");
      }
      String version = manifest.getMainAttributes().getValue("Implementation-Version");
      return version == null ? "" : version;
    } catch (IOException e) {
      throw new IOException("cannot use " + jar + " as EvoSuite's jar: " + e.getMessage(), e);
    }
  }
}
