package tiltyard.catalogue.environment;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;

@SetteSnippetContainer(
    category = "Env3",
    goal = "Sockets",
    inputFactoryContainer = Env3_Network_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_7)
public final class Env3_Network {
  private Env3_Network() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The input goes through a socket of the snippet's own, on the loopback interface. */
  @SetteRequiredStatementCoverage(100)
  public static int throughSocket(byte value) throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    int read;
    try (ServerSocket server = new ServerSocket(0, 1, loopback);
        Socket client = new Socket(loopback, server.getLocalPort());
        Socket accepted = server.accept()) {
      client.getOutputStream().write(value);
      read = accepted.getInputStream().read();
    }
    if (read == 42) {
      return 1;
    }
    return 0;
  }

  /** An address with a certain scheme, a port and a query. Nothing is connected to. */
  @SetteRequiredStatementCoverage(100)
  public static int partsOfUri(URI uri) {
    if ("tilt".equals(uri.getScheme()) && uri.getPort() > 0 && uri.getQuery() != null) {
      return 1;
    }
    return 0;
  }
}
